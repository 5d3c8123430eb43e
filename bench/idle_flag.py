"""How often `prove` sees a change where there is none."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples/java"
TRIES = 20


def compile_examples(jdk: Path, folder: Path) -> Path:
    classes = folder / "classes"
    if not classes.is_dir():
        subprocess.run([sys.executable, EXAMPLES / "generate.py", folder / "generated"], check=True)
        sources = [*EXAMPLES.glob("*.java"), *(folder / "generated").glob("*.java")]
        subprocess.run([jdk / "bin/javac", "-nowarn", "-d", classes, *sources], check=True)
    return classes


def idle_flag_verdicts(hotseam: Path, jdk: Path, folder: Path) -> None:
    program: list[str | Path] = [
        jdk / "bin/java",
        "-cp",
        compile_examples(jdk, folder),
        "Healthy",
        "planted",
        "30000x",
    ]
    verdicts: Counter[str] = Counter()
    for _ in range(TRIES):
        command: list[str | Path] = [hotseam, "prove", "--json", "--flag", "-Dunused=1", "--", *program]
        proof = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
        verdicts[proof["trials"][-1]["verdict"]] += 1
    print(f"\nprove with a flag that does nothing, {TRIES} tries: {dict(verdicts)}")
