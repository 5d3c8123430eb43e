"""Sends requests to a server on this machine, and prints each path's count and latencies as JSON.

usage: load.py PORT CLIENTS PATH=COUNT...    `#` in a path stands for the request's number.
"""

import http.client
import json
import math
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def send(port: int, requests: list[tuple[str, int]]) -> list[tuple[str, float]]:
    connection, latencies = http.client.HTTPConnection("127.0.0.1", port), []
    connection.connect()
    for path, number in requests:
        start = time.perf_counter()
        connection.request("GET", path.replace("#", str(number)))
        response = connection.getresponse()
        response.read()
        latencies.append((path, 1000 * (time.perf_counter() - start)))
        if response.status != 200:
            raise SystemExit(f"{path}: status {response.status}")
    return latencies


def main() -> None:
    port, clients = int(sys.argv[1]), int(sys.argv[2])
    counts = {path: int(count) for path, count in (word.rsplit("=", 1) for word in sys.argv[3:])}
    requests = [(path, number + 1) for path, count in counts.items() for number in range(count)]
    random.Random(1).shuffle(requests)
    with ThreadPoolExecutor(clients) as pool:
        parts = pool.map(lambda client: send(port, requests[client::clients]), range(clients))
        latencies = [one for part in parts for one in part]
    figures = {}
    for path, count in counts.items():
        own = sorted(ms for other, ms in latencies if other == path)
        p50, p99 = (own[math.ceil(part * count) - 1] for part in (0.5, 0.99))
        figures[path] = {"count": len(own), "p50_ms": p50, "p99_ms": p99}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
