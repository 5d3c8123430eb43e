//! The spellings of one JVM method in recordings and logs.

use std::borrow::Cow;

/// Where the suffix of a hidden class begins: `/0x…`, `+0x…` or `/123`. No package starts with a digit.
fn hidden_suffix_start(class: &str) -> Option<usize> {
    class.as_bytes().windows(2).position(|pair| matches!(pair[0], b'/' | b'+') && pair[1].is_ascii_digit())
}

/// `pkg.Class.method`, from a class written with dots or slashes. A hidden class keeps its suffix.
pub fn qualified(class: &str, method: &str) -> String {
    let mut name = String::with_capacity(class.len() + 1 + method.len());
    push_class(&mut name, class);
    name.push('.');
    name.push_str(method);
    name
}

pub fn push_class(name: &mut String, class: &str) {
    if !class.contains('/') {
        return name.push_str(class);
    }
    let (plain, suffix) = class.split_at(hidden_suffix_start(class).unwrap_or(class.len()));
    name.push_str(&plain.replace('/', "."));
    name.push_str(suffix);
}

/// The class and the method's own name.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

/// Stands in for the descriptor where only a size tells overloads apart, as in `-XX:+PrintCompilation`.
pub fn size_as_descriptor(bytes: u32) -> String {
    format!("({bytes} bytes)")
}

pub fn is_size(descriptor: &str) -> bool {
    descriptor.ends_with(" bytes)")
}

/// The file that a Java class of this name would be in.
pub fn usual_source_file(class: &str) -> String {
    let simple = split(class).1;
    format!("{}.java", simple.split('$').find(|part| !part.is_empty()).unwrap_or(simple))
}

/// A spelling that all sources of one process agree on.
///
/// Up to JDK 17 a lambda class has a serial number and the suffix is dropped. Later it has only its address.
pub fn join_key(name: &str) -> Cow<'_, str> {
    let (class, method) = split(name);
    let Some(start) = hidden_suffix_start(class) else { return name.into() };
    let (stem, suffix) = (&class[..start], &class[start + 1..]);
    let numbered = stem.contains("$$Lambda$");
    match suffix.split('/').next().filter(|address| !numbered && address.starts_with("0x")) {
        Some(address) => format!("{stem}/{address}.{method}").into(),
        None => format!("{stem}.{method}").into(),
    }
}

/// The name without the part of a hidden class that changes from run to run.
pub fn without_hidden_suffix(name: &str) -> Cow<'_, str> {
    let (class, method) = split(name);
    match hidden_suffix_start(class) {
        Some(start) => format!("{}.{method}", &class[..start]).into(),
        None => name.into(),
    }
}

/// Code that the JVM makes to link a call. Its cost belongs to the method that made the call.
pub fn is_linkage(name: &str) -> bool {
    name.starts_with("java.lang.invoke.") || split(name).0.contains("$$Lambda")
}

/// A class that a framework or a language made to pass a call on, such as Groovy's `java_util_List$contains$0.call`.
pub fn is_proxy(name: &str) -> bool {
    let (class, method) = split(name);
    let is_call_site = matches!(method, "call" | "callCurrent" | "callStatic" | "callConstructor")
        && class
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .trim_end_matches('$')
            .rsplit_once('$')
            .is_some_and(|(_, called)| called.starts_with(char::is_lowercase) && !called.starts_with("anon"));
    is_call_site
        || ["CGLIB$$", "$HibernateProxy$", "$ByteBuddy$", "_ClientProxy"]
            .iter()
            .any(|mark| class.contains(mark))
}

/// The recorder's own code, which is not the user's cost.
pub fn is_recorder(name: &str) -> bool {
    name.starts_with("jdk.jfr.") || name.starts_with("java.lang.HotseamHooks.")
}

/// `byte[]` for `[B`.
pub fn as_in_source(class: &str) -> String {
    let element = class.trim_start_matches('[');
    let dimensions = class.len() - element.len();
    let element = match element {
        _ if dimensions == 0 => element,
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        _ => element.strip_prefix('L').unwrap_or(element).trim_end_matches(';'),
    };
    element.to_owned() + &"[]".repeat(dimensions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_lambda_has_one_key() {
        let key = |class| join_key(&qualified(class, "run")).into_owned();
        for class in
            ["a/N$$Lambda$52/1078694789", "a/N$$Lambda$52", "a.N$$Lambda$52/0x7f", "a/N$$Lambda$52+0x7f/9"]
        {
            assert_eq!(key(class), "a.N$$Lambda$52.run");
        }
        for class in ["a.N$$Lambda/0x7f", "a/N$$Lambda+0x7f", "a/N$$Lambda+0x7f/2136288211"] {
            assert_eq!(key(class), "a.N$$Lambda/0x7f.run");
        }
        assert_ne!(key("N$$Lambda/0x7f"), key("N$$Lambda/0x80"));
    }
}
