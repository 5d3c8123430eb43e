//! How one JVM was started: its options and where its classes are.

use std::fs;
use std::path::{Path, PathBuf};

use super::variables::{self, OVERRIDING_OPTIONS};
use super::{class_path, option_text};

/// The launcher's options whose value is the next argument, and the spelling that joins the two.
const OPTIONS_WITH_VALUE: [(&str, &str); 14] = [
    ("-cp", "--class-path"),
    ("-classpath", "--class-path"),
    ("--class-path", "--class-path"),
    ("-p", "--module-path"),
    ("--module-path", "--module-path"),
    ("--upgrade-module-path", "--upgrade-module-path"),
    ("--add-modules", "--add-modules"),
    ("--limit-modules", "--limit-modules"),
    ("--add-exports", "--add-exports"),
    ("--add-opens", "--add-opens"),
    ("--add-reads", "--add-reads"),
    ("--patch-module", "--patch-module"),
    ("--enable-native-access", "--enable-native-access"),
    ("--source", "--source"),
];

#[derive(Debug, Clone)]
pub struct Launch {
    pub executable: PathBuf,
    pub working_folder: PathBuf,
    /// From variables, argument files and the command line, weakest first.
    pub jvm_options: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// The main class, module, jar or source file; known only for `java`.
    pub main: Option<String>,
}

impl Launch {
    /// Reads a living process. Needs Linux's `/proc`.
    pub fn of_process(pid: u32) -> Option<Self> {
        let process = PathBuf::from(format!("/proc/{pid}"));
        let list = |name: &str| -> Option<Vec<String>> {
            let bytes = fs::read(process.join(name)).ok()?;
            Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
        };
        let arguments = list("cmdline")?.get(1..)?.to_vec();
        let environment = list("environ")?;
        let variable = |name: &str| {
            environment.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).map(str::to_owned)
        };
        let link = |name: &str| fs::read_link(process.join(name)).ok();
        let executable = link("exe")?;
        // The kernel marks a file that was replaced, as by an upgrade of the JDK.
        let replaced =
            executable.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
        Some(Self::parse(replaced.unwrap_or(executable), link("cwd")?, arguments, variable))
    }

    pub fn parse(
        executable: PathBuf,
        working_folder: PathBuf,
        arguments: Vec<String>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let options_in = |name| option_text::split(&variable(name).unwrap_or_default());
        let is_java = executable.ends_with("java");
        let mut jvm_options = options_in(variables::TOOL_OPTIONS);
        let mut main = None;
        if is_java {
            let words = options_in(variables::LAUNCHER_OPTIONS).into_iter().chain(arguments);
            main =
                read_launcher_words(words.flat_map(|word| expand(word, &working_folder)), &mut jvm_options);
        } else {
            jvm_options
                .extend(arguments.iter().filter_map(|word| word.strip_prefix("-J")).map(str::to_owned));
        }
        jvm_options.extend(options_in(OVERRIDING_OPTIONS));

        let jar = main.as_ref().filter(|main| main.is_jar).map(|main| main.name.clone());
        let main = main.map(|main| main.name);
        let mut launch = Self { executable, working_folder, jvm_options, class_path: Vec::new(), main };
        if is_java {
            launch.class_path = launch.find_class_path(jar, variable("CLASSPATH"));
        }
        launch
    }

    /// The rest of the strongest option that starts with `prefix`.
    pub fn option(&self, prefix: &str) -> Option<&str> {
        self.jvm_options.iter().rev().find_map(|option| option.strip_prefix(prefix))
    }

    pub fn max_heap_bytes(&self) -> Option<u64> {
        let size = self.option("-Xmx")?.to_lowercase();
        let (number, shift) = match size.strip_suffix(['k', 'm', 'g']) {
            Some(number) => (number, 10 + 10 * "kmg".find(&size[number.len()..])?),
            None => (&*size, 0),
        };
        number.parse::<u64>().ok()?.checked_mul(1 << shift)
    }

    fn find_class_path(&self, jar: Option<String>, inherited: Option<String>) -> Vec<PathBuf> {
        let given = self.option("--class-path=").or(self.option("-Djava.class.path="));
        let modules = self.option("--module-path=");
        let default = modules.is_none().then_some(".");
        let classes = jar.as_deref().or(given).or(inherited.as_deref()).or(default);
        class_path::resolve(classes, modules, &self.working_folder)
    }
}

struct Main {
    name: String,
    is_jar: bool,
}

/// Takes options up to the main class, module or jar.
fn read_launcher_words(mut words: impl Iterator<Item = String>, options: &mut Vec<String>) -> Option<Main> {
    let mut is_jar = false;
    while let Some(word) = words.next() {
        if let Some((_, name)) = OPTIONS_WITH_VALUE.iter().find(|(spelling, _)| *spelling == word) {
            options.push(format!("{name}={}", words.next()?));
        } else if word == "-jar" {
            is_jar = true;
        } else if word.starts_with('-') && !word.starts_with("--module=") {
            options.push(word);
        } else {
            return Some(Main { name: word.trim_start_matches("--module=").to_owned(), is_jar });
        }
    }
    None
}

/// The words of an `@file`, or else the word itself. A pipe is left for the JVM to read.
fn expand(word: String, working_folder: &Path) -> Vec<String> {
    let file = word.strip_prefix('@').map(|name| working_folder.join(name)).filter(|path| path.is_file());
    file.and_then(|path| shlex::split(&fs::read_to_string(path).ok()?)).unwrap_or_else(|| vec![word])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The class path, relative to a folder that holds a few jars and an argument file.
    fn class_path(line: &str, inherited: Option<&str>) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("lib")).unwrap();
        for name in ["app.jar", "lib/a.jar", "lib/b c.JAR", "lib/notes.txt"] {
            fs::write(root.join(name), "").unwrap();
        }
        fs::write(root.join("args"), "# comment\n-cp\n\"lib/b c.JAR\"\n").unwrap();
        let variable = |name: &str| inherited.filter(|_| name == "CLASSPATH").map(str::to_owned);
        let launch = Launch::parse("/jdk/bin/java".into(), root.clone(), option_text::split(line), variable);
        launch.class_path.iter().map(|path| path.strip_prefix(&root).unwrap().display().to_string()).collect()
    }

    #[test]
    fn the_main_program_is_never_an_argument_or_an_options_value() {
        for (line, main) in [
            ("-Dkey=secret -cp lib pkg.Main secret", "pkg.Main"),
            ("-jar -Xmx1g app.jar secret", "app.jar"),
            ("-p lib -m app/Main secret", "app/Main"),
            ("--module=app/Main secret", "app/Main"),
        ] {
            let launch =
                Launch::parse("/jdk/bin/java".into(), "/".into(), option_text::split(line), |_| None);
            assert_eq!(launch.main.as_deref(), Some(main));
        }
    }

    #[test]
    fn the_class_path_follows_the_launchers_rules() {
        assert_eq!(class_path("Main -cp lib", None), [""]);
        assert_eq!(class_path("Main", Some("lib")), ["lib"]);
        assert_eq!(class_path("--add-opens a/b=c -cp app.jar:gone Main", Some("lib")), ["app.jar"]);
        assert_eq!(class_path("-cp lib -jar -Xmx1g app.jar", None), ["app.jar"]);
        assert_eq!(class_path("--class-path=lib/* Main", None), ["lib/a.jar", "lib/b c.JAR"]);
        assert_eq!(class_path("@args Main", None), ["lib/b c.JAR"]);
        assert_eq!(class_path("-p app.jar -m app/Main -cp lib", None), ["app.jar"]);
    }
}
