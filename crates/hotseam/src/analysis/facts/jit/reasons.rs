//! HotSpot's words for its decisions, in plain ones.

/// Whether a refusal is one of size or budget, which `CompileCommand=inline` or a smaller method can lift.
pub fn is_refusal_by_size(reason: &str) -> bool {
    ["too big", "already compiled into a", "NodeCountInliningCutoff", "DesiredMethodLimit"]
        .iter()
        .any(|part| reason.contains(part))
        || reason == "inlining too deep"
}

/// Whether a printed decision is C2's, and whether it inlined. `None` for words that are not known, and may be garbled.
pub fn printed_verdict(reason: &str) -> Option<(bool, bool)> {
    const BY_C1: [&str; 5] = [
        "callee is too large",
        "callee uses too much stack",
        "inlining prohibited by policy",
        "no static binding",
        "not inlineable",
    ];
    match reason {
        // JDK 8's C1 gives no reason for a yes.
        "" | "inline" | "intrinsic" => Some((false, true)),
        "inline (hot)" | "accessor" | "many throws" | "(intrinsic)" | "(intrinsic, virtual)" => {
            Some((true, true))
        }
        _ => inlining(reason).map(|_| (!BY_C1.contains(&reason), reason.starts_with("force inline"))),
    }
}

pub fn inlining(reason: &str) -> Option<&'static str> {
    Some(match reason.strip_prefix("failed to inline: ").unwrap_or(reason) {
        "inline" | "receiver is statically known" => "small enough for C1",
        "inline (hot)" => "the call is hot and the callee small enough",
        "accessor" => "it only reads or writes a field",
        "intrinsic" => "replaced by the JVM's own machine code",
        "many throws" => "it throws often, and inlining makes that cheaper",
        "force inline by annotation" => "the JDK marks it to be inlined always",
        "force inline by CompileCommand" | "force inline by CompilerOracle" => "a CompileCommand asks for it",
        "callee is too large" => "over C1's limit of 35 bytes; C2 decides anew",
        "callee uses too much stack" => "too many locals and operands for C1; C2 decides anew",
        "inlining prohibited by policy" => "C1 leaves it out because it has C2 code or a hot loop of its own",
        "no static binding" | "not inlineable" | "not static or statically bindable" => {
            "the target is not known when compiling"
        }
        "virtual call" => "no one or two receiver classes cover the calls",
        "hot method too big" => "over the limit for hot calls (FreqInlineSize, 325 bytes by default)",
        "too big" => "over the limit for calls that are not hot (MaxInlineSize, 35 bytes by default)",
        "already compiled into a big method" => "its own machine code is over the limit (InlineSmallCode)",
        "already compiled into a medium method" => {
            "its own machine code is too large for a call that is not hot"
        }
        "never executed" | "call site not reached" => "this call had not run when the caller was compiled",
        "executed < MinInliningThreshold times" | "low call site frequency" | "too cold to inline" => {
            "this call runs too seldom"
        }
        "recursive inlining is too deep" | "recursive inlining too deep" => {
            "a recursive call is inlined only once"
        }
        "inlining too deep" => "too many levels are inlined already (MaxInlineLevel)",
        "NodeCountInliningCutoff" | "size > DesiredMethodLimit" => {
            "the caller has used up its inlining budget"
        }
        "native method" => "it has no bytecode",
        "don't inline Throwable constructors" | "exception method" => "exception code is taken to be cold",
        "don't inline by annotation" => "the JDK marks it never to be inlined",
        "disallowed by CompileCommand"
        | "disallowed by CompilerOracle"
        | "excluded by CompileCommand"
        | "excluded by CompilerOracle" => "a CompileCommand forbids it",
        "not compilable (disabled)" => "the JVM will not compile the callee",
        "unloaded signature classes"
        | "callee's klass not linked yet"
        | "callee's klass not initialized yet" => "a class that it needs was not ready",
        "receiver not constant" | "MemberName not constant" | "member_name not constant" => {
            "the method handle is not a constant"
        }
        _ => return None,
    })
}

/// Why compiled code was left or thrown away, and what stops that from recurring.
pub fn deoptimization(reason: &str) -> Option<(&'static str, &'static str)> {
    const WARM_UP: &str = "Exercise the rare cases during warm-up, or move them out of the hot method.";
    const TYPES: &str = "Keep the types at this place stable, or let it meet all of them during warm-up.";
    const LOAD: &str = "Load and initialise the classes before the hot phase.";
    Some(match reason {
        "unstable_if" | "unstable_fused_if" | "unreached" => {
            ("a branch ran that had never run before", WARM_UP)
        }
        "class_check"
        | "bimorphic"
        | "bimorphic_or_optimized_type_check"
        | "array_check"
        | "speculate_class_check" => ("an object had a class not seen here before", TYPES),
        "null_check" | "speculate_null_check" => ("a reference was null for the first time", WARM_UP),
        "null_assert" | "null_assert_or_unreached0" | "speculate_null_assert" => {
            ("a reference was not null for the first time", WARM_UP)
        }
        "range_check" | "div0_check" => (
            "an index was out of range or a divisor zero",
            "Test for the case instead of catching its exception.",
        ),
        "predicate" | "profile_predicate" | "loop_limit_check" => {
            ("a loop broke an assumption about its bounds", WARM_UP)
        }
        "unloaded" | "uninitialized" | "initialized" => ("the code reached a class that was not ready", LOAD),
        "intrinsic" | "intrinsic_or_type_checked_inlining" => {
            ("an intrinsic met a case that it does not handle", WARM_UP)
        }
        "call_site_target_value" | "call site target change" => (
            "a MutableCallSite or SwitchPoint got a new target",
            "Retarget the call site less often, or keep the changing value in a field.",
        ),
        "evol_method" => (
            "an agent redefined a class",
            "Stop the agent from retransforming classes while the program runs.",
        ),
        "leaf_type"
        | "abstract_with_unique_concrete_subtype"
        | "unique_implementor"
        | "no_finalizable_subclasses" => ("a newly loaded class broke an assumption about subclasses", LOAD),
        _ if reason.starts_with("unique_concrete_method") => {
            ("a newly loaded class overrides a method that had one implementation", LOAD)
        }
        _ => return None,
    })
}
