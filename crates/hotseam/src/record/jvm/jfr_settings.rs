//! The JFR settings file of a run.

use std::path::Path;

use anyhow::{Context, Result};

use crate::record::Options;

const TEMPLATE: &str = include_str!("hotseam.jfc");
const FIRST_JDK_WITH_METHOD_TIMING: u32 = 25;

pub fn write(path: &Path, options: &Options) -> Result<()> {
    std::fs::write(path, text(options)).with_context(|| format!("cannot write {}", path.display()))
}

/// The filter goes in the file because, as a flag, it would stop older JDKs from starting.
fn text(options: &Options) -> String {
    let escaped = |filter: &Option<String>| quick_xml::escape::escape(filter.clone().unwrap_or_default());
    let with_filters = TEMPLATE
        .replace("@COUNT_CALLS@", &escaped(&options.count_calls))
        .replace("@TRACE@", &escaped(&options.trace));
    with_filters
        .replace("@INTERVAL@", &format!("{} ms", options.sampling.interval.as_millis()))
        .replace("@TIME_FOR_LEAK_PATHS@", if options.sampling.leak_paths { "60 s" } else { "0 ns" })
        .replace("@FOR_LEAK_PATHS@", &options.sampling.leak_paths.to_string())
        .replace("@COUNTS_CALLS@", &options.count_calls.is_some().to_string())
        .replace("@TRACES@", &options.trace.is_some().to_string())
        .replace("@FOR_ENGINES@", &options.engine.is_some().to_string())
        .replace("@WITHOUT_JIT_LOG@", &options.no_jit_log.to_string())
}

pub fn method_filter_warning(flag: &str, pid: u32, jdk: Option<u32>) -> Option<String> {
    let needs = format!("{flag} needs JDK {FIRST_JDK_WITH_METHOD_TIMING} or later");
    match jdk {
        Some(FIRST_JDK_WITH_METHOD_TIMING..) => None,
        Some(version) => Some(format!("{needs}, but process {pid} ran JDK {version}: no calls were counted")),
        None => Some(format!("{needs}, and the JDK of process {pid} is not known")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_constructor_filter_stays_valid_xml() {
        assert!(
            super::text(&super::Options { count_calls: Some("Foo::<init>".into()), ..Default::default() })
                .contains(r#""filter">Foo::&lt;init&gt;<"#)
        );
        assert!(super::text(&Default::default()).contains(r#""filter"><"#));
    }
}
