//! Whether flags made a command faster, from runs with and without them in turn.

use serde::Serialize;

use crate::analysis::findings::Finding;
use crate::analysis::statistics::mean_ratio;
use crate::model::OrderedMap;

/// Code layout alone moves a program's speed by about this much, so a smaller gain proves nothing.
const LEAST_GAIN: f64 = 1.02;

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
}

#[derive(Serialize)]
pub struct Untried {
    pub kind: String,
    pub method: Option<String>,
}

/// Flags to try.
#[derive(Clone, Serialize)]
pub struct Idea {
    /// A finding's kind, `user` or `combined`.
    pub kind: String,
    pub method: Option<String>,
    pub jvm_flags: Vec<String>,
}

/// What one run cost. For each, less is better.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub figure: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faster,
    Slower,
    NoChange,
    Failed,
}

#[derive(Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub idea: Idea,
    pub verdict: Verdict,
    pub speedup: Option<f64>,
    pub speedup_interval: Option<[f64; 2]>,
    pub wall_speedup: Option<f64>,
    pub wall_speedup_interval: Option<[f64; 2]>,
    pub cpu_speedup: Option<f64>,
    pub cpu_speedup_interval: Option<[f64; 2]>,
    /// Of each round: without the flags, and with them.
    pub wall_seconds: Vec<[f64; 2]>,
    pub failure: Option<String>,
}

impl Trial {
    /// Each round has a run without the flags and one with them, so a drift of the machine touches both.
    pub fn judge(idea: Idea, rounds: Result<Vec<[Cost; 2]>, String>) -> Self {
        let (failure, rounds) = (rounds.as_ref().err().cloned(), rounds.unwrap_or_default());
        let speedup = |of: fn(&Cost) -> f64| {
            mean_ratio(&Vec::from_iter(rounds.iter().map(|[without, with]| of(without) / of(with)))).unzip()
        };
        let (wall_speedup, wall_speedup_interval) = speedup(|cost| cost.wall_seconds);
        let (cpu_speedup, cpu_speedup_interval) = speedup(|cost| cost.cpu_seconds);
        let (speedup, speedup_interval) = speedup(|cost| cost.figure.unwrap_or(cost.wall_seconds));
        let verdict = match speedup_interval {
            None => Verdict::Failed,
            Some([low, _]) if low > LEAST_GAIN => Verdict::Faster,
            Some([_, high]) if high < 1.0 / LEAST_GAIN => Verdict::Slower,
            Some(_) => Verdict::NoChange,
        };
        let wall_seconds = rounds.iter().map(|pair| pair.map(|cost| cost.wall_seconds)).collect();
        Self {
            idea,
            verdict,
            speedup,
            speedup_interval,
            wall_speedup,
            wall_speedup_interval,
            cpu_speedup,
            cpu_speedup_interval,
            wall_seconds,
            failure,
        }
    }
}

/// Each set of flags once, the findings' first.
pub fn ideas(findings: &[Finding], own: &[Vec<String>]) -> (Vec<Idea>, Vec<Untried>) {
    let (with_flags, without): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| !finding.fix.jvm_flags.is_empty());
    let suggested =
        with_flags.iter().map(|finding| (&*finding.kind, finding.method.clone(), &finding.fix.jvm_flags));
    let mut ideas = OrderedMap::default();
    for (kind, method, flags) in suggested.chain(own.iter().map(|flags| ("user", None, flags))) {
        ideas.entry(flags).or_insert(Idea { kind: kind.into(), method, jvm_flags: flags.clone() });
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

/// The winners' flags together, if there are several. Where they disagree, the JVM takes the last, which is the best's.
pub fn combined(trials: &[Trial]) -> Option<Idea> {
    let winners = winners(trials);
    let flags: indexmap::IndexSet<_> = winners.iter().flat_map(|trial| &trial.idea.jvm_flags).collect();
    (winners.len() > 1).then(|| Idea {
        kind: "combined".into(),
        method: None,
        jvm_flags: flags.into_iter().cloned().collect(),
    })
}

pub fn best_flags(trials: &[Trial]) -> Option<&[String]> {
    winners(trials).pop().map(|trial| &trial.idea.jvm_flags[..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(flag: &str, rounds: &[(f64, f64)]) -> Trial {
        let cost = |seconds| Cost { wall_seconds: seconds, cpu_seconds: 1.0, figure: None };
        let idea = Idea { kind: "user".into(), method: None, jvm_flags: vec![flag.into()] };
        Trial::judge(idea, Ok(rounds.iter().map(|&(without, with)| [cost(without), cost(with)]).collect()))
    }

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        let verdict = |rounds: &[(f64, f64)]| trial("", rounds).verdict;
        // The machine slows fourfold meanwhile, and the pairs still agree.
        assert_eq!(verdict(&[(1.2, 1.0), (2.5, 2.0), (4.8, 4.0)]), Verdict::Faster);
        assert_eq!(verdict(&[(1.0, 2.0), (1.0, 2.1), (1.0, 1.9)]), Verdict::Slower);
        assert_eq!(verdict(&[(2.0, 1.0), (4.0, 1.0), (8.0, 1.0)]), Verdict::NoChange);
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
