"""The benchmarks' input files, unpacked or put together from the corpus on first use."""

import shutil
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

JFR_HEADER_BYTES = 68
PERF_SCRIPT_BYTES = 120_000_000


class Inputs:
    def __init__(self, corpus: Path, folder: Path, own_recording: Path | None) -> None:
        self.own_recording = own_recording
        self.corpus = corpus
        self.folder = folder

    def unpacked(self, name: str) -> Path:
        source, target = self.corpus / name, self.folder / name.lstrip("/").removesuffix(".xz")
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            # Not in this process: on Linux, a child's peak memory starts from its parent's.
            with target.open("wb") as file:
                subprocess.run(["xz", "--decompress", "--stdout", "--force", source], stdout=file, check=True)
        return target

    def recording(self) -> Path:
        return self.unpacked(str(self.own_recording.resolve()) if self.own_recording else "big/big.jfr.xz")

    def database(self, name: str) -> Path:
        for file in (self.corpus / name).rglob("*.*"):
            self.unpacked(str(file.relative_to(self.corpus)))
        return self.folder / name

    def joined(self, name: str, parts: Sequence[Path]) -> Path:
        with (self.folder / name).open("wb") as target:
            for part in parts:
                with part.open("rb") as source:
                    shutil.copyfileobj(source, target)
        return self.folder / name

    def perf_script(self) -> Path:
        """Real output for a native and a Java program, repeated."""
        names = ["vertx-stacks-01.txt.xz", "iperf-stacks-pidtid-01.txt.xz"]
        parts = [self.unpacked(f"public/perf/perf-{name}") for name in names]
        blank = self.folder / "blank.txt"
        blank.write_text("\n")
        # Both tools then count every sample: inferno passes over all events but the first.
        one_event = self.joined("perf-once.txt", [parts[0], blank, parts[1], blank])
        one_event.write_bytes(one_event.read_bytes().replace(b" cycles:", b" cpu-clock:"))
        return self.joined("perf.txt", [one_event] * (PERF_SCRIPT_BYTES // one_event.stat().st_size + 1))

    def one_chunk(self, recording: Path, copies: int) -> Path:
        """The first chunk, with its events repeated."""
        with recording.open("rb") as source, (self.folder / "one-chunk.jfr").open("wb") as target:
            header = source.read(JFR_HEADER_BYTES)
            events = source.read(struct.unpack_from(">Q", header, 8)[0] - JFR_HEADER_BYTES)
            target.write(header[:8] + struct.pack(">Q", len(header) + copies * len(events)) + header[16:])
            for _ in range(copies):
                target.write(events)
        return self.folder / "one-chunk.jfr"
