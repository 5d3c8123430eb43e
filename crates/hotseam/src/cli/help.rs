//! The list of commands in `--help`, by what they are for.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    ("Record a program", &["run", "attach"]),
    (
        "Read a recording",
        &[
            "report", "requests", "open", "top", "tree", "flame", "graph", "jit", "workers", "codegen",
            "export",
        ],
    ),
    ("Compare", &["prove", "diff", "check", "tune"]),
    ("Learn and set up", &["demo", "explain", "man", "completions"]),
];

pub fn grouped(command: Command) -> Command {
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{header}{heading}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
            list += &format!("  {literal}{name:11}{literal:#}  {}\n", about.unwrap_or_default());
        }
        list += "\n";
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}
