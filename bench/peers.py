"""Finds the other tools, and installs those that are missing under the user's cache folder."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hotseam-tools"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


@cache
def jdk(version: int = 25) -> Path:
    home = output(ROOT / "scripts/jdks", str(version))
    if not home:
        sys.exit(f"error: the benchmarks need JDK {version}; point JAVA_HOME at one")
    return Path(home)


def pprof() -> Path:
    """The program itself, so that `go tool` finding it is not timed."""
    return Path(output(output(ROOT / "scripts/conda-tool", "go", "go-nocgo"), "tool", "-n", "pprof"))


def inferno() -> Path:
    program = TOOLS / "inferno/bin/inferno-collapse-perf"
    if not program.exists():
        install = ["cargo", "install", "inferno", "--bin", program.name, "--root", str(TOOLS / "inferno")]
        subprocess.run(install, check=True)
    return program


def python_with_hatchet() -> Path:
    python = TOOLS / "hatchet/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS / "hatchet"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "llnl-hatchet"], check=True)
    return python
