//! Masks credentials in names and labels as they are read, so that nothing which is shown or exported has them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Each pattern, and what replaces it. A secret may hold any character, so in doubt more is masked.
const RULES: [(&str, &str); 7] = [
    // A URL's user and password. Digits up to a slash are a port.
    (r"(://)[^\s/@:]*(?::\d*[^\s\d/@][^\s@]*|:\d*)?(?:@[^\s/@]*)*@", "$1***@"),
    // The same, where Linux has cut a thread's name before the `@`.
    (r"(://[\w.-]+:)\d*[A-Za-z][^\s/@]*$", "$1***"),
    // The same with no scheme, as in `user:password@db.example`.
    (r"((?:^|[\s(\[=-])[\w.-]+:)[^\s:/@][^\s@]*(@(?:tcp\(|localhost|[a-z\d-]+[.:][a-z\d]))", "$1***$2"),
    (r"(jdbc:oracle:\w+:)[^\s@]+@", "$1***@"),
    // A query string.
    (r"(://[^\s?]*\?)\S+|(\?)[\w.%\[\]-]+=\S*", "$1$2***"),
    // After `<`, the key is an associated type in the name of a Rust function.
    (
        r#"(?i)((?:^|[^\w<])(?:\w*(?:password|passwd|pwd|passphrase|secret|token|credentials?|signature|session_?id|auth|authorization|(?:api|access|secret|private|account)_?key)|(?:\w*_)?(?:pass|key|sig))=)(?:"[^"]*"|'[^']*'|(?:basic |bearer )?[^\s&;=][^\s&;]*)"#,
        "$1***",
    ),
    (r"(?i)(authorization: ?|password: |\bbearer )(?:basic |bearer )?\S+", "$1***"),
];

pub fn masked(text: &str) -> Cow<'_, str> {
    static PATTERNS: LazyLock<[Regex; RULES.len()]> =
        LazyLock::new(|| RULES.map(|(pattern, _)| Regex::new(pattern).expect("the patterns are fixed")));
    // Nearly every text is the name of a function, and needs no pattern.
    let may_have_one = memchr::memchr3(b'=', b'@', b' ', text.as_bytes()).is_some() || text.contains("://");
    let has_sign = || {
        text.contains('=')
            || ["://", ": ", "earer "].iter().any(|sign| text.contains(sign))
            || text.contains('@') && text.contains(':')
    };
    if !may_have_one || !has_sign() {
        return text.into();
    }
    let apply = |text: String, (pattern, (_, mask)): (&Regex, (_, &str))| {
        pattern.replace_all(&text, mask).into_owned()
    };
    PATTERNS.iter().zip(RULES).fold(text.to_owned(), apply).into()
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn credentials_query_strings_and_secret_values_are_masked() {
        for (text, shown) in [
            (
                "OkHttp https://user:hunter2@db.example/x?id=7&t=hunter2 idle",
                "OkHttp https://***@db.example/x?*** idle",
            ),
            ("redis://:hun/ter@2@cache:6379", "redis://***@cache:6379"),
            ("https://hunter2@git.example/a", "https://***@git.example/a"),
            ("amqp://me:hunte", "amqp://me:***"),
            ("pool app:hunter2@db.example:5432", "pool app:***@db.example:5432"),
            ("jdbc:oracle:thin:scott/hunter2@db", "jdbc:oracle:thin:***@db"),
            (
                "jdbc:sqlserver://db;user=me;Password=hun,ter)2;ssl=true",
                "jdbc:sqlserver://db;user=me;Password=***;ssl=true",
            ),
            ("GET /orders?id=7 HTTP/1.1", "GET /orders?*** HTTP/1.1"),
            ("/tmp/token=hunter2.bin", "/tmp/token=***"),
            (
                "-Ddb.password='hunter 2' AWS_SECRET_ACCESS_KEY=a/b x-api-key=c",
                "-Ddb.password=*** AWS_SECRET_ACCESS_KEY=*** x-api-key=***",
            ),
            ("Authorization: Bearer hunter2 (1)", "Authorization: *** (1)"),
        ] {
            assert_eq!([masked(text), masked(shown)], [shown, shown]);
        }
    }

    #[test]
    fn ordinary_names_stay_whole() {
        for text in [
            "qtp1-19-acceptor-0@6f1a-ServerConnector@4c{HTTP/1.1}{0.0.0.0:8080}",
            "OkHttp https://db.example:8443/...",
            "kafka-consumer [clientId=a, groupId=b] author=me bypass=true",
            "/data/year=2026/part-0.parquet",
            "file:///app/node_modules/@scope/a.js",
            "http://localhost:3000/node_modules/@scope/a.js",
            "Token::operator==(Token const&)",
            "<dyn Lexer<Token=Word>>::next",
            "std::mem::swap@plt",
            "libc.so:memcpy@GLIBC_2.14",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
