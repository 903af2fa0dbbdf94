#!/usr/bin/env python3
"""Shows how the time of `grundy stats` grows with the heaps, so that a step between two methods stands out.

Each game is run to its last heap, and to fractions of that. A cell is the seconds of one run, and the memory is the
peak of the longest, though never below that of Python itself. Run it on an idle machine, under Linux.
"""

import argparse
import os
import subprocess
import time

LAST_HEAPS = {
    "0.454": 160_000_000,
    "0.161": 40_000_000,
    "0.6": 20_000_000,
    "4.3244": 10_000_000,
    "0.007": 2_000_000,
    "0.004": 1_300_000,
    "0.F6": 150_000,
    "sub:fibonacci": 400_000_000,
    "sub:squares": 60_000_000,
    "sub:triangular": 16_000_000,
    "sub:primes": 100_000_000,
}
DIVISORS = [64, 16, 4, 1]


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds, and the megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="only these games of the suite")
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    arguments = parser.parse_args()
    print("| Game | N |", " | ".join(f"N/{divisor}" for divisor in DIVISORS[:-1]), "| N | Memory |")
    print("|---" * (3 + len(DIVISORS)) + "|")
    for game in arguments.games or LAST_HEAPS:
        last = LAST_HEAPS[game]
        command = [arguments.grundy, "stats", game, "-q", "-j", "2", "-n"]
        runs = [measure([*command, str(last // divisor)]) for divisor in DIVISORS]
        cells = " | ".join(f"{seconds:.2f}" for seconds, _ in runs)
        print(f"| {game} | {last} | {cells} | {runs[-1][1]:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
