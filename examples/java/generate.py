#!/usr/bin/env python3
"""Writes the Java programs whose point is their size."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path


def indent(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def block(header: str, body: Iterable[str]) -> list[str]:
    return [header + " {", *indent(body), "}"]


def step(i: int) -> str:
    """A statement of about 15 bytes that the JIT cannot fold into its neighbours."""
    return f"x = (x ^ (x >>> {3 + i % 11})) * {1001 + 2 * i} + {200 + i};"


def mixer(name: str, steps: range) -> list[str]:
    return block(f"static int {name}(int x)", [*map(step, steps), "return x;"])


def repeater(name: str, callee: str, times: int) -> list[str]:
    loop = f"for (int i = 0; i < {times}; i++) x = {callee}(x);"
    return block(f"static long {name}(long s)", ["int x = (int) s;", loop, "return x;"])


def main_method(planted: str, fixed: str) -> list[str]:
    return block(
        "public static void main(String[] args)",
        [f"if (Bench.planted(args)) Bench.run(args, {planted});", f"else Bench.run(args, {fixed});"],
    )


def huge_method() -> list[str]:
    """planted: huge() is over 8,000 bytes, so HotSpot never compiles it.
    fixed: the same statements in seven methods."""
    lines = main_method("HugeMethod::batchPlanted", "HugeMethod::batchFixed")
    lines += repeater("batchPlanted", "huge", 100) + repeater("batchFixed", "split", 100)
    lines += mixer("huge", range(700))
    nested = "".join(f"part{part}(" for part in reversed(range(7))) + "x" + ")" * 7
    lines += block("static int split(int x)", [f"return {nested};"])
    for part in range(7):
        lines += mixer(f"part{part}", range(part * 100, part * 100 + 100))
    return lines


def switch_interpreter() -> list[str]:
    """A bytecode interpreter: a loop around one switch, of which only 16 cases run.
    planted: executeAll() has a few cases too many for the 8,000-byte limit.
    fixed: executeCore() stays just under it."""

    def execute(name: str, opcodes: int) -> list[str]:
        cases = [f"case {opcode}: {step(opcode)} break;" for opcode in range(opcodes)]
        loop = block("for (int pc = 0; pc < code.length; pc++)", block("switch (code[pc])", cases))
        return block(f"long {name}(long s)", ["int x = (int) s;", *loop, "return x;"])

    return [
        "final int[] code = new int[512];",
        "{ for (int pc = 0; pc < code.length; pc++) code[pc] = pc * 7 % 16; }",
        *main_method("new SwitchInterpreter()::executeAll", "new SwitchInterpreter()::executeCore"),
        *execute("executeAll", 375),
        *execute("executeCore", 362),
    ]


def too_big_to_inline() -> list[str]:
    """planted: a cold branch pushes hot big() over FreqInlineSize (325 bytes), so the call stays
    and its Point argument has to be allocated. fixed: the cold branch is its own method."""
    lines = ["static final class Point { final int a, b; Point(int a, int b) { this.a = a; this.b = b; } }"]
    lines += main_method("TooBigToInline::batchPlanted", "TooBigToInline::batchFixed")
    for name, callee in (("batchPlanted", "big"), ("batchFixed", "small")):
        loop = f"for (int i = 0; i < 10000; i++) s += {callee}(new Point(i, (int) s));"
        lines += block(f"static long {name}(long s)", [loop, "return s;"])
    hot_path = ["int x = p.a;", "if (x >= 0) return x ^ p.b;"]
    lines += block("static int big(Point p)", [*hot_path, *map(step, range(30)), "return x;"])
    lines += block("static int small(Point p)", ["int x = p.a;", "return x >= 0 ? x ^ p.b : rare(x);"])
    return lines + mixer("rare", range(30))


def loop_kernel() -> list[str]:
    """kernel() is refused inlining as too big and holds nearly all the time, but each call loops
    for long, so the call costs nothing. The argument changes nothing."""
    loop = block("for (int i = 0; i < 50; i++)", map(step, range(32)))
    return [
        "public static void main(String[] args) { Bench.run(args, LoopKernel::batch); }",
        *repeater("batch", "kernel", 10),
        *block("static int kernel(int x)", [*loop, "return x;"]),
    ]


def code_cache_full() -> list[str]:
    """Warms up 1,500 filler methods, then runs hot(). The argument changes nothing. To plant the problem:
    -Xbatch -XX:IncreaseFirstTierCompileThresholdAt=99 -XX:-UseCodeCacheFlushing and, while recording,
    -XX:ReservedCodeCacheSize=5m on JDK 17 or 3m on JDK 25."""
    warm_group = ["for (int i = 0; i < 400; i++) x = group(g, x);", "Bench.pause(20); // drains the queue"]
    lines = block(
        "public static void main(String[] args)",
        [
            "// Link everything first: with a full cache, linking a lambda or a new signature can throw.",
            "java.util.function.LongUnaryOperator work = CodeCacheFull::batch;",
            'Bench.run(new String[] {"", "0"}, work);',
            "int x = 1;",
            *block("for (int g = 0; g < 30; g++)", warm_group),
            "Bench.sink = x;",
            "Bench.run(args, work);",
        ],
    )
    lines += repeater("batch", "hot", 50) + mixer("hot", range(20))
    cases = [*(f"case {g}: return g{g}(x);" for g in range(30)), "default: return x;"]
    lines += block("static int group(int g, int x)", block("switch (g)", cases))
    lines += ["static int mix(int x, int k) { return (x & k) == 0 ? x / (k | 1) + k : x * 31 - k; }"]
    for g in range(30):
        calls = "".join(f"x = f{g * 50 + i}(x); " for i in range(50))
        lines += [f"static int g{g}(int x) {{ {calls}return x; }}"]
    for i in range(1500):
        nested = "mix(" * 8 + "x" + "".join(f", {200 + i + k})" for k in range(8))
        lines += [f"static int f{i}(int x) {{ return {nested}; }}"]
    return lines


def feature_flags() -> list[str]:
    """planted: every 50 ms render() takes a branch that it never took before, and each such trap throws
    away code that is slow to compile. fixed: two branches are new, both during warm-up."""
    flags = [f"if (flag == {flag}) s ^= {1000 + 37 * flag};" for flag in range(96)]
    passes = [
        f"for (int i = 0; i < 256; i++) PIXELS[i] = (PIXELS[i] ^ {91 + n}) * {33 + 2 * n};" for n in range(16)
    ]
    return [
        "static final int[] PIXELS = new int[256];",
        "static final long START = System.nanoTime();",
        "static int tick() { return (int) ((System.nanoTime() - START) / 50_000_000); }",
        *main_method("s -> render(tick(), s)", "s -> render(Math.min(tick() / 4, 2), s)"),
        *block("static long render(int flag, long s)", [*flags, *passes, "return s + PIXELS[3];"]),
    ]


PROGRAMS: dict[str, Callable[[], list[str]]] = {
    "CodeCacheFull": code_cache_full,
    "FeatureFlags": feature_flags,
    "HugeMethod": huge_method,
    "LoopKernel": loop_kernel,
    "SwitchInterpreter": switch_interpreter,
    "TooBigToInline": too_big_to_inline,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the .java files")
    folder: Path = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, members in PROGRAMS.items():
        about = ["Written by generate.py.", *(members.__doc__ or "").splitlines()]
        lines = [*(f"// {line.strip()}" for line in about), *block(f"public class {name}", members())]
        (folder / f"{name}.java").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
