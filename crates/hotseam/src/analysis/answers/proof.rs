//! Whether flags or another build made a command faster, from runs of each in turn.

use serde::Serialize;

use super::diff::Diff;
use crate::analysis::findings::Finding;
use crate::analysis::statistics::{mean_ratio, median};
use crate::model::{OrderedMap, jvm_flags};

/// Code layout alone moves a program's speed by about this much, so a smaller gain proves nothing.
const LEAST_GAIN: f64 = 1.02;
/// An interval within this factor of 1 shows that nothing changed to speak of.
const SAME_SPEED: f64 = 1.05;
const CONFIDENCE: f64 = 0.95;
/// Each look at the rounds so far is another chance to be wrong, so an early end needs more (the Haybittle-Peto rule).
const CONFIDENCE_TO_END_EARLY: f64 = 0.999;

#[derive(Serialize)]
pub struct Proof {
    /// `wall`, or the pattern of the figure that the verdicts stand on.
    pub measure: String,
    pub trials: Vec<Trial>,
    /// Findings whose fix is no flag.
    pub untried: Vec<Untried>,
    /// The command with the best flags, if any were faster.
    pub command_line: Option<String>,
    pub run_folder: String,
    pub against: Option<Against>,
}

/// The command that the trial is measured against.
#[derive(Serialize)]
pub struct Against {
    pub command: String,
    pub run_folder: String,
    /// From its recorded run to that of the command on trial; `None` if they recorded nothing.
    pub diff: Option<Diff>,
}

#[derive(Serialize)]
pub struct Untried {
    pub kind: String,
    pub method: Option<String>,
}

/// Flags to try.
#[derive(Clone, Serialize)]
pub struct Idea {
    /// A finding's kind, a setting that `tune` tries, `user`, `combined` or `against`.
    pub kind: String,
    pub method: Option<String>,
    pub jvm_flags: Vec<String>,
}

impl Idea {
    pub fn of(kind: &str, jvm_flags: Vec<String>) -> Self {
        Self { kind: kind.into(), method: None, jvm_flags }
    }
}

/// What one run cost. For each, less is better.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
    /// As the command printed it, and as a cost, of which less is better.
    pub figure: Option<(f64, f64)>,
}

/// Each has a run without the change and one with it, so a drift of the machine touches both. An error is why a run failed.
pub type Rounds = Result<Vec<[Cost; 2]>, String>;

fn ratios(rounds: &[[Cost; 2]], of: fn(&Cost) -> f64) -> Vec<f64> {
    rounds.iter().map(|[without, with]| of(without) / of(with)).collect()
}

/// Of each round, by the figure or else by wall time.
pub fn speedups(rounds: &[[Cost; 2]]) -> Vec<f64> {
    ratios(rounds, |cost| cost.figure.map_or(cost.wall_seconds, |(_, cost)| cost))
}

fn verdict_of(rounds: &[[Cost; 2]], confidence: f64) -> Verdict {
    match mean_ratio(&speedups(rounds), confidence) {
        None => Verdict::Failed,
        Some((_, [low, _])) if low > LEAST_GAIN => Verdict::Faster,
        Some((_, [_, high])) if high < 1.0 / LEAST_GAIN => Verdict::Slower,
        Some(_) if shows_no_change(rounds) => Verdict::NoChange,
        Some(_) => Verdict::Inconclusive,
    }
}

fn shows_no_change(rounds: &[[Cost; 2]]) -> bool {
    mean_ratio(&speedups(rounds), CONFIDENCE)
        .is_some_and(|(_, [low, high])| low > 1.0 / SAME_SPEED && high < SAME_SPEED)
}

/// Whether another round may change the answer.
pub fn is_open(rounds: &[[Cost; 2]]) -> bool {
    verdict_of(rounds, CONFIDENCE_TO_END_EARLY) == Verdict::Inconclusive
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faster,
    Slower,
    NoChange,
    /// The runs vary too much to show either a change or that there is none.
    Inconclusive,
    Failed,
}

#[derive(Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub idea: Idea,
    pub verdict: Verdict,
    pub conclusive: bool,
    pub speedup: Option<f64>,
    pub speedup_interval: Option<[f64; 2]>,
    pub wall_speedup: Option<f64>,
    pub wall_speedup_interval: Option<[f64; 2]>,
    pub cpu_speedup: Option<f64>,
    pub cpu_speedup_interval: Option<[f64; 2]>,
    /// Of each round: without the flags, and with them.
    pub wall_seconds: Vec<[f64; 2]>,
    /// The same of the figure that `--measure` reads.
    pub figures: Vec<[f64; 2]>,
    /// The medians without the flags, and with them.
    pub peak_memory_bytes: Option<[u64; 2]>,
    pub failure: Option<String>,
}

impl Trial {
    pub fn judge(idea: Idea, rounds: Rounds) -> Self {
        let (failure, rounds) = (rounds.as_ref().err().cloned(), rounds.unwrap_or_default());
        let mean = |ratios: Vec<f64>| mean_ratio(&ratios, CONFIDENCE).unzip();
        let (wall_speedup, wall_speedup_interval) = mean(ratios(&rounds, |cost| cost.wall_seconds));
        let (cpu_speedup, cpu_speedup_interval) = mean(ratios(&rounds, |cost| cost.cpu_seconds));
        let ((speedup, speedup_interval), verdict) =
            (mean(speedups(&rounds)), verdict_of(&rounds, CONFIDENCE));
        let median_peak = |side: usize| median(rounds.iter().map(|pair| pair[side].peak_bytes));
        let wall_seconds = rounds.iter().map(|pair| pair.map(|cost| cost.wall_seconds)).collect();
        Self {
            idea,
            verdict,
            conclusive: verdict != Verdict::Inconclusive,
            speedup,
            speedup_interval,
            wall_speedup,
            wall_speedup_interval,
            cpu_speedup,
            cpu_speedup_interval,
            wall_seconds,
            figures: rounds
                .iter()
                .filter_map(|[without, with]| Some([without.figure?.0, with.figure?.0]))
                .collect(),
            peak_memory_bytes: median_peak(0).zip(median_peak(1)).map(Into::into),
            failure,
        }
    }
}

/// Each set of flags once, the findings' first.
pub fn ideas(findings: &[Finding], own: &[Vec<String>]) -> (Vec<Idea>, Vec<Untried>) {
    // Spark reads its settings from system properties too.
    let sets_of = |finding: &Finding| {
        let settings = finding.fix.engine_settings.iter().filter(|setting| setting.starts_with("spark."));
        let sets = [finding.fix.jvm_flags.clone(), settings.map(|setting| format!("-D{setting}")).collect()];
        Vec::from_iter(sets.into_iter().filter(|flags| !flags.is_empty()))
    };
    let without = Vec::from_iter(findings.iter().filter(|finding| sets_of(finding).is_empty()));
    let suggested = findings.iter().flat_map(|finding| {
        sets_of(finding).into_iter().map(|flags| (&*finding.kind, finding.method.clone(), flags))
    });
    let mut ideas = OrderedMap::default();
    for (kind, method, flags) in suggested.chain(own.iter().map(|flags| ("user", None, flags.clone()))) {
        ideas.entry(flags.clone()).or_insert(Idea { kind: kind.into(), method, jvm_flags: flags });
    }
    let untried =
        without.iter().map(|finding| Untried { kind: finding.kind.clone(), method: finding.method.clone() });
    (ideas.into_values().collect(), untried.collect())
}

/// The fastest last.
fn winners(trials: &[Trial]) -> Vec<&Trial> {
    let mut winners: Vec<_> = trials.iter().filter(|trial| trial.verdict == Verdict::Faster).collect();
    winners.sort_by(|a, b| a.speedup.unwrap_or(0.0).total_cmp(&b.speedup.unwrap_or(0.0)));
    winners
}

/// The winners' flags together, if that is a new set. Where they disagree, the best's stays.
pub fn combined(trials: &[Trial]) -> Option<Idea> {
    let winners = winners(trials);
    let flags =
        winners.iter().fold(Vec::new(), |flags, trial| jvm_flags::joined(&flags, &trial.idea.jvm_flags));
    (flags != winners.last()?.idea.jvm_flags).then(|| Idea::of("combined", flags))
}

pub fn best_flags(trials: &[Trial]) -> Option<&[String]> {
    winners(trials).pop().map(|trial| &trial.idea.jvm_flags[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(flag: &str, rounds: &[(f64, f64)]) -> Trial {
        Trial::judge(Idea::of("user", vec![flag.into()]), Ok(rounds_of(rounds)))
    }

    fn rounds_of(seconds: &[(f64, f64)]) -> Vec<[Cost; 2]> {
        let cost = |seconds| Cost { wall_seconds: seconds, cpu_seconds: 1.0, peak_bytes: 0, figure: None };
        seconds.iter().map(|&(without, with)| [cost(without), cost(with)]).collect()
    }

    #[test]
    fn a_wide_interval_is_open_and_inconclusive() {
        let state = |rounds: &[(f64, f64)]| (is_open(&rounds_of(rounds)), trial("", rounds).conclusive);
        assert_eq!(state(&[(1.0, 1.0), (2.0, 1.0), (4.0, 1.0)]), (true, false));
        assert_eq!(state(&[(1.0, 1.0), (1.01, 1.0), (1.0, 1.01)]), (false, true));
        // 1.22 times, give or take 6% at 95% and 53% at 99.9%.
        assert_eq!(state(&[(1.2, 1.0), (2.5, 2.0), (4.8, 4.0)]), (true, true));
        assert_eq!(state(&[(2.0, 1.0), (2.01, 1.0), (2.02, 1.0)]), (false, true));
    }

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        let verdict = |rounds: &[(f64, f64)]| trial("", rounds).verdict;
        // The machine slows fourfold meanwhile, and the pairs still agree.
        assert_eq!(verdict(&[(1.2, 1.0), (2.5, 2.0), (4.8, 4.0)]), Verdict::Faster);
        assert_eq!(verdict(&[(1.0, 2.0), (1.0, 2.1), (1.0, 1.9)]), Verdict::Slower);
        assert_eq!(verdict(&[(2.0, 1.0), (4.0, 1.0), (8.0, 1.0)]), Verdict::Inconclusive);
        assert_eq!(verdict(&[(1.01, 1.0), (1.01, 1.0), (1.01, 1.0)]), Verdict::NoChange);
    }

    #[test]
    fn only_winners_are_combined() {
        let trials =
            [trial("-a", &[(3.0, 1.0); 2]), trial("-b", &[(1.0, 1.0); 2]), trial("-c", &[(2.0, 1.0); 2])];
        assert_eq!(combined(&trials).unwrap().jvm_flags, ["-c", "-a"]);
        assert_eq!(best_flags(&trials).unwrap(), ["-a"]);
        assert!(combined(&trials[..2]).is_none());
    }
}
