"""How time and memory grow with the size of a recording and of a JIT log."""

from pathlib import Path

from inputs import Inputs
from measure import medians


def file_growth(hotseam: Path, inputs: Inputs, rounds: int) -> None:
    print("\nAt ten times the size")
    recording = inputs.recording()
    for command, small in [
        ("top", recording),
        ("report", recording),
        ("jit", inputs.unpacked("big/big.log.xz")),
    ]:
        large = inputs.joined("large", [small] * 10)
        once, tenfold = medians([[str(hotseam), command, str(file)] for file in (small, large)], rounds)
        print(
            f"  {command} {small.name}: {once.seconds:.3f} s and {once.peak_mib:.0f} MiB,"
            f" then {tenfold.seconds / once.seconds:.1f} x and {tenfold.peak_mib / once.peak_mib:.1f} x"
        )

    past_2_gib = inputs.joined("large", [recording] * 22)
    for name, file in [("past 2 GiB", past_2_gib), ("in one chunk", inputs.one_chunk(recording, 10))]:
        [cost] = medians([[str(hotseam), "top", str(file)]], rounds)
        print(
            f"  top on {file.stat().st_size / 1e6:.0f} MB {name}: {cost.seconds:.3f} s,"
            f" {cost.peak_mib:.0f} MiB, {cost.cpu_seconds / cost.seconds:.2f} cores busy"
        )
    past_2_gib.unlink()
