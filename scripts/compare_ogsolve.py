#!/usr/bin/env python3
"""Times `grundy stats` beside ogsolve, as whole processes. Run it from the project's root, on an idle machine.

It installs ogsolve from crates.io under target/, compiled for this CPU.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

OGSOLVE_VERSION = "0.0.7"
PEERS = Path("target/peers")
RUNS = 3
# A game, the binary logarithm of its last heap, and ogsolve's faster method for it.
WORKLOADS = [
    ("0.454", 24, "rc2"),
    ("0.106", 24, "rc2"),
    ("0.167", 23, "rc2"),
    ("0.161", 22, "rc2"),
    ("0.354", 22, "rc2"),
    ("0.6", 21, "rc2"),
    ("0.014", 21, "rc2"),
    ("0.004", 17, "rc2s"),
    ("0.007", 17, "rc2s"),
]


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, output


def install_ogsolve() -> str:
    program = PEERS / "bin" / "ogsolve"
    if not program.exists():
        native = {**os.environ, "RUSTFLAGS": "-C target-cpu=native"}
        subprocess.run(["cargo", "install", f"ogsolve@{OGSOLVE_VERSION}", "--root", PEERS], env=native, check=True)
    return str(program)


def grundy_seconds(grundy: str, game: str, last_heap: str, options: list[str], last_value: int) -> float:
    runs = [timed([grundy, "stats", game, "-n", last_heap, "--json", *options]) for _ in range(RUNS)]
    if any(json.loads(output)["last_value"] != last_value for _, output in runs):
        raise SystemExit(f"{game}: the two programs disagree on heap {last_heap}")
    return statistics.median(seconds for seconds, _ in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="only these games of the suite")
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    parser.add_argument("--engine", default="auto", help="its engine, such as avx2 on a CPU that has more")
    arguments = parser.parse_args()
    engine = ["--engine", arguments.engine]
    settings = [["-j", "1", *engine], engine, ["-j", "1", "--engine", "portable"]]
    ogsolve = install_ogsolve()
    print("| Game | Heaps | ogsolve | 1 thread | All threads | Portable, 1 thread |\n|---|---|---|---|---|---|")
    for game, power, method in WORKLOADS:
        if arguments.games and game not in arguments.games:
            continue
        last_heap = str(2**power)
        peer_seconds, output = timed([ogsolve, "-m", method, "-n", last_heap, game])
        last_value = int(re.findall(r"nimber of \d+: (\d+)", output)[0])
        times = [grundy_seconds(arguments.grundy, game, last_heap, options, last_value) for options in settings]
        cells = " | ".join(f"{seconds:.3f} s, {peer_seconds / seconds:.1f}x" for seconds in times)
        print(f"| {game} | 2^{power} | {peer_seconds:.1f} s | {cells} |", flush=True)


if __name__ == "__main__":
    main()
