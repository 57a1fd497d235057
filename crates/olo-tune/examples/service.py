"""Tunes a simulated service through `olo tune serve`. Its latency is reported one tick late.

Usage: python service.py [PATH_TO_OLO]
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def latency(point: dict[str, float], tick: int, rng: random.Random) -> float:
    """Milliseconds. The best number of workers grows with the load, and some readings spike."""
    workers = (point["workers"] - (36 + tick / 200)) / 20
    timeout = math.log(point["timeout"] / 0.2) / 2
    spike = 500 if rng.random() < 0.01 else 0
    return 40 + 30 * (workers**2 + timeout**2) + rng.gauss(0, 0.5) + spike


def call(server: subprocess.Popen[str], **request: object) -> Any:
    """Sends one request and returns the reply."""
    assert server.stdin and server.stdout
    print(json.dumps(request), file=server.stdin, flush=True)
    reply = json.loads(server.stdout.readline())
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply


def main(olo: str, state: Path) -> None:
    knobs = ["--knob=workers=1:64:16", "--knob=timeout=0.001:10"]
    options = ["--resolution=workers=1", "--log=timeout"]
    subprocess.run([olo, "tune", "init", state, *knobs, *options], check=True)

    rng, pipe = random.Random(1), subprocess.PIPE
    with subprocess.Popen([olo, "tune", "serve", state], stdin=pipe, stdout=pipe, text=True) as server:
        reported = None
        for tick in range(1000):
            asked = call(server, op="ask")
            if reported is None:
                call(server, op="skip", id=asked["id"])
            else:
                call(server, op="tell", id=asked["id"], value=reported)
            reported = latency(asked["point"], tick, rng)
    subprocess.run([olo, "tune", "status", state], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if len(sys.argv) > 1 else "olo", Path(folder) / "service.state")
