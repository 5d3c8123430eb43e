"""What recording costs a service under load, and whether endless names leave the agent bounded."""

import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from peers import ROOT, jdk

WARM_UP_SECONDS, TURNS_IN_A_ROUND = 20, 10
# The number of clients, and the work in a request that gives about 5,000 requests a second on two cores.
LOADS = [(1, 60), (8, 180)]
# Each request has a path of three random words.
DISTINCT_PATHS = """
function word() local w = "/" for i = 1, 7 do w = w .. string.char(math.random(103, 122)) end return w end
request = function() return wrk.format("GET", word() .. word() .. word()) end
"""


def compile_services(folder: Path) -> list[str]:
    """Gives the command up to the main class."""
    sources = ROOT / "examples/services"
    jars = [f"/usr/share/java/{name}.jar" for name in (sources / "jars.txt").read_text().split()]
    class_path = ":".join([str(folder), *jars])
    files = [*sources.glob("*.java"), ROOT / "examples/libraries/Imports.java"]
    subprocess.run(
        [jdk(21) / "bin/javac", "-proc:none", "-cp", class_path, "-d", folder, *files],
        check=True,
        capture_output=True,
    )
    return [str(jdk(21) / "bin/java"), "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-cp", class_path]


@contextmanager
def serving(command: list[str], folder: Path) -> Iterator[str]:
    """Gives its address."""
    shutil.rmtree(folder / "run", ignore_errors=True)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout is not None
        yield f"http://127.0.0.1:{server.stdout.readline().split()[1]}"


def wrk(address: str, seconds: int, *options: str) -> tuple[int, float, float]:
    """The number of requests, that number in a second, and the p99 in milliseconds."""
    command = ["wrk", "--latency", "-t1", f"-d{seconds}s", *options, address]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (p99, unit), count = (
        re.findall(r"99%\s+([\d.]+)(\w+)", text)[0],
        re.findall(r"(\d+) requests in", text)[0],
    )
    return (
        int(count),
        float(re.findall(r"Requests/sec:\s+(\S+)", text)[0]),
        float(p99) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit],
    )


def sizes(folder: Path) -> str:
    """Of the one JVM that is being recorded."""
    samples = next((folder / "run").glob("threads-pid*[0-9].txt"))
    status = Path(f"/proc/{re.findall(r'[0-9]+', samples.name)[0]}/status").read_text()
    resident, texts = (
        int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) >> 10,
        samples.read_bytes().count(b"\ntext\t"),
    )
    files = sum(file.stat().st_size for file in (folder / "run").rglob("*") if file.is_file())
    return f"{resident} MiB resident, {texts} texts in the latest part, {files / 1e6:.0f} MB of files"


def compare(addresses: list[str], clients: int, turns: int) -> None:
    """The machine's speed drifts within seconds, so the plain and the recorded server take short turns."""
    pairs = [[wrk(address, 1, f"-c{clients}") for address in addresses] for _ in range(turns)]
    for column, label in [(1, "requests a second"), (2, "ms at p99")]:
        low, middle, high = statistics.quantiles(ours[column] / plain[column] - 1 for plain, ours in pairs)
        usual = statistics.median(plain[column] for plain, _ in pairs)
        print(f"  {middle:+6.1%} ({low:+.1%} to {high:+.1%})  {label}, {clients} at once, plain {usual:.2f}")


def service_overhead(hotseam: Path, folder: Path, rounds: int) -> None:
    if not shutil.which("wrk"):
        raise SystemExit("error: this benchmark needs wrk, which Debian has")
    java, recorder = (
        compile_services(folder),
        [str(hotseam), "run", "--max-size", "200M", "--out", "run", "--"],
    )

    print("\nTomcat, recorded and not (the median and quartiles of turns of one second)")
    with (
        serving([*java, "TomcatServer"], folder) as plain_server,
        serving([*recorder, *java, "TomcatServer"], folder) as recorded_server,
    ):
        servers = [plain_server, recorded_server]
        for server in servers:
            wrk(f"{server}/compute/1", WARM_UP_SECONDS, "-c1")
        for clients, work in LOADS:
            compare([f"{server}/compute/{work}" for server in servers], clients, TURNS_IN_A_ROUND * rounds)

    (folder / "paths.lua").write_text(DISTINCT_PATHS)
    with serving([*recorder, *java, "NettyServer"], folder) as address:
        sent = 0
        while sent < 1_000_000:
            sent += wrk(address, 8, "-c16", "-s", str(folder / "paths.lua"))[0]
            print(f"  after {sent:,} distinct paths: {sizes(folder)}", flush=True)
    with serving([*recorder, *java, "Statements"], folder):
        print(f"  after 1,000,000 distinct statements: {sizes(folder)}")
