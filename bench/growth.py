"""How time and memory grow with the size of a recording and of a JIT log."""

from pathlib import Path

import different_runs
from inputs import Inputs
from measure import medians


def file_growth(hotseam: Path, inputs: Inputs, rounds: int) -> None:
    print("\nFrom one tenth of the runs to all")
    for name, size, commands in [("run.jfr", 1e9, ["top", "report"]), ("run.log", 7e8, ["jit"])]:
        files = different_runs.adding_up_to(size, name)
        # Runs differ in size, so the tenth is spread over all of them.
        small, large = inputs.joined("small", files[4::10]), inputs.joined("large", files)
        sizes = [file.stat().st_size / 1e6 for file in (small, large)]
        print(f"  {len(files)} runs: {sizes[0]:.0f} MB, then {sizes[1]:.0f} MB, {sizes[1] / sizes[0]:.1f} x")
        for command in commands:
            once, tenfold = medians([[str(hotseam), command, str(file)] for file in (small, large)], rounds)
            print(
                f"    {command}: {once.seconds:.3f} s and {once.peak_mib:.0f} MiB,"
                f" then {tenfold.seconds / once.seconds:.1f} x and {tenfold.peak_mib / once.peak_mib:.1f} x"
            )

    recording = inputs.recording()
    past_2_gib = inputs.joined("large", [recording] * 22)
    for name, file in [("past 2 GiB", past_2_gib), ("in one chunk", inputs.one_chunk(recording, 10))]:
        [cost] = medians([[str(hotseam), "top", str(file)]], rounds)
        print(
            f"  top on {file.stat().st_size / 1e6:.0f} MB {name}: {cost.seconds:.3f} s,"
            f" {cost.peak_mib:.0f} MiB, {cost.cpu_seconds / cost.seconds:.2f} cores busy"
        )
    past_2_gib.unlink()
