#!/usr/bin/env python3
"""Shows how the time of `grundy stats` grows with the heaps, so that a step between two methods stands out.

Each game is run to its last heap, and to that divided by 2, 4 and so on. A cell is the time of one run, and
how many times that of the run before it is. Run it on an idle machine.
"""

import argparse
import subprocess
import time

LAST_HEAPS = {
    "0.454": 160_000_000,
    "0.161": 40_000_000,
    "0.6": 20_000_000,
    "0.014": 20_000_000,
    "0.1376": 10_000_000,
    "0.1664": 10_000_000,
    "4.3244": 10_000_000,
    "0.007": 2_000_000,
    "0.004": 1_300_000,
    "0.F6": 150_000,
    "sub:squares": 60_000_000,
    "sub:triangular": 16_000_000,
    "sub:primes": 100_000_000,
}
HALVINGS = 6


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="only these games of the suite")
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    arguments = parser.parse_args()
    divisors = [2**halvings for halvings in range(HALVINGS, -1, -1)]
    print("| Game | N |", " | ".join(f"N/{divisor}" for divisor in divisors[:-1]), "| N |")
    print("|---" * (2 + len(divisors)) + "|")
    for game in arguments.games or LAST_HEAPS:
        last = LAST_HEAPS[game]
        times = [seconds([arguments.grundy, "stats", game, "-n", str(last // divisor), "-q"]) for divisor in divisors]
        later = [f"{now:.2f} ({now / before:.1f}x)" for before, now in zip(times, times[1:], strict=False)]
        print(f"| {game} | {last} | {times[0]:.2f} |", " | ".join(later), "|", flush=True)


if __name__ == "__main__":
    main()
