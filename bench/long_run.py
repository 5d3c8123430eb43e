"""A service under load, recorded for long within a small --max-size."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

from peers import ROOT

MINUTES = 20
MAX_BYTES = 50_000_000
CUSTOMERS = 16
# Two connections serve a query in a little over 10 ms each.
ORDERS_A_SECOND = 190
JARS = "jetty9-server jetty9-util jetty9-http jetty9-io servlet-api HikariCP slf4j-api slf4j-nop h2"


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def compile_shop(jdk: Path, folder: Path) -> str:
    """Gives its class path."""
    class_path = ":".join([str(folder), *(f"/usr/share/java/{name}.jar" for name in JARS.split())])
    source = ROOT / "examples/libraries/Shop.java"
    subprocess.run([jdk / "bin/javac", "-cp", class_path, "-d", folder, source], check=True)
    return class_path


def long_run(hotseam: Path, jdk: Path, folder: Path) -> None:
    class_path, out = compile_shop(jdk, folder), folder / "long-run"
    orders = MINUTES * 60 * ORDERS_A_SECOND // CUSTOMERS
    java = [str(jdk / "bin/java"), "-Xmx128m", "-cp", class_path, "Shop", "slow", str(orders)]
    command = [str(hotseam), "run", "--max-size", str(MAX_BYTES), "--out", str(out), "--", *java]
    recorder = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    start, peak, resident = time.monotonic(), 0, {}
    while recorder.poll() is None:
        files = [Path(parent, name) for parent, _, names in os.walk(out) for name in names]
        pids = {pid for file in files for pid in re.findall(r"pid(\d+)", file.name)}
        files += [log for pid in pids for log in Path("/tmp").glob(f"hs_c*_pid{pid}.log")]
        peak = max(peak, sum(map(size_of, files)))
        minute = int(time.monotonic() - start) // 60
        for statm in (Path(f"/proc/{pid}/statm") for pid in pids):
            if minute and minute not in resident and statm.exists():
                resident[minute] = int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
        time.sleep(0.05)

    report = json.loads((out / "report.json").read_text())
    print(
        f"\nShop for {time.monotonic() - start:.0f} s: at most {peak / 1e6:.1f} of {MAX_BYTES / 1e6:.0f} MB"
    )
    print(f"  the JVM's MiB after each minute: {' '.join(map(str, resident.values()))}")
    print(f"  {report['time']['working_s']:.0f} s of work in the last {report['time']['elapsed_s']:.0f} s")
    print(
        *(f"  {one['kind']} in {one['method']}: {one['share']:.1%}" for one in report["findings"]), sep="\n"
    )
    print(*(f"  warning: {warning}" for warning in report["warnings"]), sep="\n")
