//! Text output.

use unicode_width::UnicodeWidthStr;

use crate::common::*;

fn shown(words: &str, environment: &[(&str, &str)]) -> String {
    let inputs = [fixture("jvm/jdk8-mega.jfr.xz"), fixture("jvm/jdk8-mega.log.xz")];
    String::from_utf8(
        hotseam()
            .args(words.split(' '))
            .args(inputs)
            .envs(environment.iter().copied())
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap()
}

#[test]
fn text_fits_the_terminal() {
    for (words, columns) in ["top", "jit", "report"].into_iter().flat_map(|words| [(words, 60), (words, 80)])
    {
        let text = shown(words, &[("COLUMNS", &columns.to_string())]);
        assert!(
            text.contains("Megamorphic.sumPlanted") && text.lines().all(|line| line.width() <= columns),
            "{text}"
        );
    }
    assert!(shown("top", &[("COLUMNS", "70")]).contains("j.i.o.o.asm.ByteVector.putUTF8"));
}

#[test]
fn colour_follows_the_environment() {
    assert!(shown("report", &[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!shown("report", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
    assert!(!shown("report", &[]).contains('\x1b'));
}

#[test]
fn control_characters_in_names_stay_text() {
    let log = String::from_utf8(unpacked(&fixture("jvm/jdk8-mega.log.xz")))
        .unwrap()
        .replace("sumPlanted", r"sum\u001b[2J\u000a");
    let scratch = Scratch::new();
    let output = hotseam()
        .args(["jit", "--limit", "0"])
        .arg(scratch.write("log", log))
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains(r"Megamorphic.sum\u{1b}[2J\n"));
}

#[test]
fn an_unknown_metric_is_a_wrong_call_that_lists_the_known_ones() {
    assert!(failure(2, "top --metric heat", &[fixture("jvm/jdk8-mega.jfr.xz")]).contains("it has cpu"));
}
