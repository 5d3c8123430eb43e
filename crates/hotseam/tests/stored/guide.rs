//! The guide and `--help` tell the truth.

use crate::common::*;

/// `data/guide` has the thread samples of the guide's two runs.
#[test]
fn the_guide_shows_what_its_commands_print() {
    let mut commands = 0;
    for block in include_str!("../../../../docs/guide.md").split("```console\n$ hotseam ").skip(1) {
        let (words, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let output = hotseam().args(words.split(' ')).current_dir(fixture("guide")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let mut rest = &*printed;
        for part in shown.split("…\n") {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{words} lacks\n{part}in\n{printed}")).1;
        }
        commands += 1;
    }
    assert!(commands >= 3);
}

#[test]
fn the_groups_in_help_have_every_command() {
    let help = text("--help", &[] as &[&str]);
    let completions = text("completions fish", &[] as &[&str]);
    let offered = completions
        .lines()
        .filter_map(|line| line.split_once("needs_command\" -f -a \"")?.1.split('"').next());
    let unlisted = offered.filter(|name| !help.contains(&format!("\n  {name} ")));
    assert_eq!(Vec::from_iter(unlisted), ["watchdog", "stopwatch", "help"]);
}
