"""Times `Game.values` beside `grundy stats` on the same heaps. Both must be release builds.

Run it as: python3 scripts/time_python.py target/release/grundy
"""

import argparse
import functools
import os
import resource
import subprocess
import time
from collections.abc import Callable

import grundy

# None has a period within its heaps, through which `stats` would count without reading them.
CASES = [("0.106", 10**8), ("0.161", 10**7), ("0.6", 3 * 10**6), ("0.007", 2 * 10**5), ("sub:squares", 2 * 10**6)]


def cpu_seconds() -> float:
    """Of this process and its children together."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """The time on the clock, and that of the CPU."""
    start = time.perf_counter()
    cpu_start = cpu_seconds()
    work()
    return time.perf_counter() - start, cpu_seconds() - cpu_start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of the grundy command")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts")
    arguments = parser.parse_args()

    print("| Game | Heaps | `values` | `stats` | Ratio | Ratio of CPU time |\n|---|---|---|---|---|---|")
    for game, heaps in CASES:
        line = [arguments.command, "stats", game, "-n", str(heaps), "-j", str(arguments.threads)]
        stats = functools.partial(subprocess.run, line, check=True, capture_output=True)
        values = functools.partial(grundy.Game(game).values, heaps, threads=arguments.threads)
        runs = [(*measure(values), *measure(stats)) for _ in range(arguments.runs)]
        own, own_cpu, other, other_cpu = map(min, zip(*runs, strict=True))
        print(f"| {game} | {heaps} | {own:.2f} s | {other:.2f} s | {own / other:.2f} | {own_cpu / other_cpu:.2f} |")


if __name__ == "__main__":
    main()
