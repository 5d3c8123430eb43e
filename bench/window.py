"""What a narrow window saves in a long recording, and what `diff` of it takes."""

import struct
from pathlib import Path

from inputs import JFR_HEADER_BYTES, Inputs
from measure import medians

COPIES = 5
SIZE_AT, START_AT, DURATION_AT = 8, 32, 40


def write_in_a_row(recording: Path, target: Path) -> float:
    """The chunks several times over, each dated where the one before ends. Gives the seconds in all."""
    first = elapsed = 0
    with target.open("wb") as out:
        for _ in range(COPIES):
            with recording.open("rb") as source:
                while header := bytearray(source.read(JFR_HEADER_BYTES)):
                    size, start, duration = (
                        struct.unpack_from(">Q", header, at)[0] for at in (SIZE_AT, START_AT, DURATION_AT)
                    )
                    first = first or start
                    struct.pack_into(">Q", header, START_AT, first + elapsed)
                    out.write(header + source.read(size - JFR_HEADER_BYTES))
                    elapsed += duration
    return elapsed / 1e9


def window(hotseam: Path, inputs: Inputs, rounds: int) -> None:
    file = inputs.folder / "long.jfr"
    seconds = write_in_a_row(inputs.recording(), file)
    narrow = ["--from", f"{seconds * 0.5:.3f}", "--to", f"{seconds * 0.55:.3f}"]
    whole, part = medians([[str(hotseam), "top", str(file), *more] for more in ([], narrow)], rounds)
    print(f"\ntop on {file.stat().st_size / 1e6:.0f} MB: {whole.seconds:.3f} s")
    print(f"  on a twentieth: {part.seconds:.3f} s, {part.seconds / whole.seconds:.2f} of that")
    [diff] = medians([[str(hotseam), "diff", str(file), str(file)]], 1)
    print(f"  diff with itself: {diff.seconds:.1f} s, {diff.peak_mib:.0f} MiB")
    file.unlink()
