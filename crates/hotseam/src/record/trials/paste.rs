//! A command with further JVM flags, as a line for a shell.

use std::ffi::OsString;

use super::runner::{overriding_options, users_overriding_options};
use crate::model::jvm_flags::is_overruled;
use crate::record::Options;
use crate::record::jvm::variables::OVERRIDING_OPTIONS;
use crate::record::launch::program::Program;

fn quoted(word: &str) -> Option<String> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-+:=,._/".contains(c));
    if is_plain { Some(word.into()) } else { shlex::try_quote(word).ok().map(String::from) }
}

/// The flags that it overrules are left out.
pub fn line_to_paste(command: &[OsString], flags: &[String]) -> Option<String> {
    let program = Program::inspect(&Options { command: command.to_vec(), ..Options::default() }).ok()?;
    let mut words = Vec::from_iter(command.iter().map(|word| word.to_string_lossy().into_owned()));
    let main = program.launch.as_ref().and_then(|launch| launch.main.as_ref());
    let is_options_end = |word: &String| Some(word) == main || word.starts_with("--module=");
    let end = main.and_then(|_| words.iter().position(is_options_end));
    let rest = words.split_off(end.unwrap_or(words.len()));
    let is_ours_now = |word: &String| {
        let flag = word.strip_prefix("-J").unwrap_or(word);
        program.launch.iter().flat_map(|launch| &launch.jvm_options).any(|option| option == flag)
            && is_overruled(flag, flags)
    };
    words.retain(|word| !is_ours_now(word));

    let is_outranked = users_overriding_options().iter().any(|flag| is_overruled(flag, flags));
    let mut variable = String::new();
    if end.is_none() || is_outranked || words.iter().any(|word| word.starts_with('@')) {
        variable = format!("{OVERRIDING_OPTIONS}={} ", quoted(&overriding_options(flags))?);
    } else {
        // A flag of the user's may unlock one of ours.
        let place = words.iter().rposition(|word| word.starts_with("-X")).unwrap_or(0) + 1;
        words.splice(place..place, flags.iter().cloned());
    }
    Some(
        variable + &words.iter().chain(&rest).map(|word| quoted(word)).collect::<Option<Vec<_>>>()?.join(" "),
    )
}
