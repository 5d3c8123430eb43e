"""Generated inputs at two sizes, to show that time and memory grow in step with the input."""

from collections.abc import Callable, Iterator
from pathlib import Path

from measure import medians

HEADER = (
    '<HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader><MetricTable>'
    '<Metric i="0" n="cost" v="raw"/></MetricTable></SecHeader><SecCallPathProfileData><PF s="1" n="main">'
)
FOOTER = "</PF></SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>"
LEAVE = "</PF></C>"


def enter(index: int) -> str:
    """A call of one of 997 procedures, and a line in it: two contexts."""
    code = index % 997
    return f'<C s="{code}" l="2"><PF s="{code}" n="p{code}"><S s="{code}" l="3"><M n="0" v="1"/></S>'


def bushy(contexts: int) -> Iterator[str]:
    for chain in range(contexts // 20):
        yield "".join(enter(chain * 7 + level * level) for level in range(10)) + LEAVE * 10


def deep(frames: int) -> Iterator[str]:
    yield from map(enter, range(frames))
    yield LEAVE * frames


SHAPES: list[tuple[str, Callable[[int], Iterator[str]], int]] = [
    ("contexts", bushy, 1_000_000),
    ("frames deep", deep, 100_000),
]


def database_scaling(hotseam: Path, folder: Path, rounds: int) -> None:
    for unit, shape, size in SHAPES:
        files = [folder / "small.xml", folder / "large.xml"]
        for file, count in zip(files, (size, size * 10), strict=True):
            with file.open("w") as xml:
                xml.write(HEADER)
                xml.writelines(shape(count))
                xml.write(FOOTER)
        print(f"\nA database of {size:,} {unit}, and of ten times that")
        for view in ("top-down", "bottom-up", "flat"):
            small, large = medians([[str(hotseam), "tree", "--view", view, str(f)] for f in files], rounds)
            print(
                f"  {view:<10}{small.seconds:>7.2f} s{small.peak_mib:>6.0f} MiB"
                f"{large.seconds:>8.2f} s{large.peak_mib:>6.0f} MiB"
                f"{large.seconds / small.seconds:>7.1f} x time"
                f"{large.peak_mib / small.peak_mib:>6.1f} x memory"
            )


def takers(stacks: int) -> Iterator[str]:
    """Thread samples in which two of four threads wait for a queue, at a new line on every other tick."""
    yield "hotseam-threads 1 4711 4"
    yield from ["method App job ()V App.java", "method java/util/concurrent/ArrayBlockingQueue take ()V"]
    yield from (f"thread {thread} platform worker-{thread}" for thread in range(1, 5))
    for stack in range(stacks):
        yield from [f"node 0 1 {stack + 1}", f"node {2 * stack + 1} 2 0"]
        for turn in range(2):
            for thread in range(1, 5):
                waits = thread % 2 == turn
                yield f"seen {thread} {'waiting' if waits else 'java'} {2 * stack + 1 + waits} 1"
            yield f"tick {10**9 + (2 * stack + turn) * 20_000_000}"


def waiting_stacks(hotseam: Path, folder: Path, rounds: int) -> None:
    size, files = 10_000, [folder / "few-waits.txt", folder / "many-waits.txt"]
    for file, count in zip(files, (size, size * 10), strict=True):
        file.write_text("".join(line.replace(" ", "\t") + "\n" for line in takers(count)))
    few, many = medians([[str(hotseam), "report", str(file)] for file in files], rounds)
    print(f"\nreport on {size:,} distinct waiting stacks, and on ten times as many")
    print(f"  {few.seconds:.2f} s and {many.seconds:.2f} s: {many.seconds / few.seconds:.1f} x")
