//! The code cache filled up, and hot code was left uncompiled after it.

use super::{Candidate, Input};
use crate::analysis::Amount;
use crate::analysis::facts::jit::Tier;
use crate::analysis::findings::own_samples::Victims;
use crate::analysis::wording::{bytes, counted, duration};

const MIB: u64 = 1 << 20;
const DEFAULT_CACHE_MIB: u64 = 240;
const LARGEST_CACHE_MIB: u64 = 2047;

pub fn find(input: &mut Input) -> Option<Candidate> {
    let (profile, ledger) = (input.profile, &mut input.ledger);
    let facts = &profile.facts;
    let full_since = *facts.all.code_cache_full.iter().min()?;
    let victims = ledger.claim_methods(|copy, method| {
        // A method that got its final code after all was only warming up.
        let finished = facts
            .installed(copy)
            .filter(|code| matches!(code.level, Some(1 | 4)))
            .any(|code| code.dropped.is_none());
        let slow =
            method.span(|tier, time| time >= full_since && matches!(tier, Tier::Interpreted | Tier::C1))?;
        let later_fast =
            method.span(|tier, time| time > slow.last && matches!(tier, Tier::C2 | Tier::Compiled));
        (!finished && later_fast.is_none()).then_some((copy.function, slow))
    });
    let Victims { costliest: function, own, methods, samples } = Victims::among(victims)?;

    let size = facts.all.code_cache_bytes;
    let after = (full_since - profile.origin()) as f64;
    let of_size = size.map(|size| format!(" of {}", bytes(size as f64))).unwrap_or_default();
    let larger =
        (size.map_or(DEFAULT_CACHE_MIB, |size| size / MIB) * 2).clamp(DEFAULT_CACHE_MIB, LARGEST_CACHE_MIB);
    let mut flags = vec![format!("-XX:ReservedCodeCacheSize={larger}m")];
    if profile.flags.switch("UseCodeCacheFlushing") == Some(false) {
        flags.push("-XX:+UseCodeCacheFlushing".into());
    }
    let victims_text = format!(
        "From then on, {} stayed interpreted or unoptimised (C1), with {}; this one had {}.",
        counted(methods as f64, "sampled method"),
        counted(samples, "sample"),
        counted(own.count, "sample")
    );
    let candidate = Candidate::new(
        function,
        samples,
        "was left uncompiled because the code cache is full",
    )
    .fact(
        "full_after_seconds",
        after / 1e9,
        format!("The code cache{of_size} was full {} after the start.", duration(after)),
    )
    .fact("slow_samples", Amount(samples), victims_text)
    .fix(
        flags,
        "Give the JVM a larger code cache. If it fills again, look for code that keeps generating classes.",
    );
    Some(candidate.at_method(profile))
}
