//! Names without the parts that a runtime makes up anew in each run.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

/// In each, the first group is kept and the rest of the match goes.
const GENERATED: [&str; 8] = [
    r"(\$\$Lambda)(?:\$\d+)?(?:[/+._]0x[0-9a-f]+)?(?:[/.]\d+)?",
    r"(\w)[/+.]0x[0-9a-f]{6,}(?:[/.]\d+)?",
    r"(LambdaForm\$\w+)/\d+",
    r"(\$Proxy|jdk[./]proxy|Generated\w*Accessor|codegen[./]TMP)\d+",
    r"(\$\$\w+By\w*CGLIB\$\$|\$\$SpringCGLIB\$\$|\$ByteBuddy\$|\$MockitoMock\$|\$HibernateProxy\$)\w+",
    r"(.)::h[0-9a-f]{16}$",
    r"(.)\.llvm\.\d+$",
    r"(.) ?(?:\[clone )?\.(?:constprop|isra|part)\.\d+\]?",
];

pub fn stable(name: &str) -> Cow<'_, str> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| GENERATED.into_iter().flat_map(Regex::new).collect());
    if !name.contains(|c: char| c.is_ascii_digit() || c == '$') {
        return name.into();
    }
    PATTERNS.iter().fold(name.to_string(), |name, pattern| pattern.replace_all(&name, "$1").into()).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_parts_go_and_written_ones_stay() {
        let cases = [
            ("a.N$$Lambda$52/1078694789.run", "a.N$$Lambda.run"),
            ("a.N$$Lambda$87+0x00007f01/912.run", "a.N$$Lambda.run"),
            ("a/N$$Lambda.0x00007f01.run", "a/N$$Lambda.run"),
            ("java.lang.invoke.LambdaForm$MH/0x0000000801.invoke", "java.lang.invoke.LambdaForm$MH.invoke"),
            ("java.lang.invoke.LambdaForm$MH/2093631819.invoke", "java.lang.invoke.LambdaForm$MH.invoke"),
            ("jdk.proxy2.$Proxy17.get", "jdk.proxy.$Proxy.get"),
            ("sun.reflect.GeneratedMethodAccessor31.invoke", "sun.reflect.GeneratedMethodAccessor.invoke"),
            ("codegen.TMP2083.genexec", "codegen.TMP.genexec"),
            ("a.B$$EnhancerBySpringCGLIB$$9f3a.go", "a.B$$EnhancerBySpringCGLIB$$.go"),
            ("app::main::h0123456789abcdef", "app::main"),
            ("solve.constprop.3", "solve"),
            ("a.B$1.lambda$main$0", "a.B$1.lambda$main$0"),
            ("a.Sha256.part2", "a.Sha256.part2"),
        ];
        for (name, stable) in cases {
            assert_eq!(super::stable(name), stable);
        }
    }
}
