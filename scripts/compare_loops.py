#!/usr/bin/env python3
"""Times rules beside the plain C loops that one would write for them. Run it on an idle machine, with `cc`."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

RUNS = 3
PROGRAM = """
#include <stdio.h>
#define FOR(k, first, last) for (int k = first; k <= last; k++)
#define OPTION(value) seen[value] = visit
static unsigned short g%(shape)s;
static int seen[1 << 16], visit = 1;
static inline int gcd(int a, int b) { return b ? gcd(b, a %% b) : a; }
int main(void) {
    long long sum = 0;
    %(positions)s {
        %(options)s;
        int mex = 0;
        while (seen[mex] == visit) mex++;
        g%(position)s = mex;
        sum += mex;
        visit++;
    }
    printf("%%lld", sum);
}
"""
# A rule, its last heap or coordinate, and its options in C.
WORKLOADS = [
    ("rule: n-k for k in 1..n if gcd(n, k) == 1", 11987, "FOR(k, 1, n) if (gcd(n, k) == 1) OPTION(g[n-k])"),
    ("rule: n-2*b, n-b for b in 1..n/2", 10**5, "FOR(b, 1, n/2) OPTION(g[n-2*b] ^ g[n-b])"),
    ("rule: n/k for k in 2..n", 30000, "FOR(k, 2, n) OPTION(g[n/k])"),
    (
        "rule: n-d for d in divisors(n) if d < n",
        5 * 10**5,
        "for (int d = 1; n > 1 && d*d <= n; d++) if (n%d == 0) { OPTION(g[n-d]); if (d > 1) OPTION(g[n-n/d]); }",
    ),
    ("rule: n-d for d in digits(n) if d > 0", 10**7, "for (int r = n; r; r /= 10) if (r%10) OPTION(g[n-r%10])"),
    (
        "rule: a, b, n-a-b for a in 1..n/3 for b in a..(n-a)/2",
        2500,
        "FOR(a, 1, n/3) FOR(b, a, (n-a)/2) OPTION(g[a] ^ g[b] ^ g[n-a-b])",
    ),
    (
        "wythoff",
        1100,
        "FOR(k, 1, a) OPTION(g[a-k][b]); FOR(k, 1, b) OPTION(g[a][b-k]);FOR(k, 1, (a < b ? a : b)) OPTION(g[a-k][b-k])",
    ),
    (
        "rule(w, h): (x, h), (w-x, h) for x in 2..w/2; (w, y), (w, h-y) for y in 2..h/2",
        1000,
        "FOR(x, 2, a/2) OPTION(g[x][b] ^ g[a-x][b]); FOR(y, 2, b/2) OPTION(g[a][y] ^ g[a][b-y])",
    ),
    (
        "rule(a, b): (a-k*b, b) for k in 1..a/max(b, 1) if b > 0; (a, b-k*a) for k in 1..b/max(a, 1) if a > 0",
        2000,
        "if (a && b) { FOR(k, 1, a/b) OPTION(g[a-k*b][b]); FOR(k, 1, b/a) OPTION(g[a][b-k*a]); }",
    ),
]


def best_run(command: list[str]) -> tuple[float, str]:
    runs = []
    for _ in range(RUNS):
        start = time.perf_counter()
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        runs.append((time.perf_counter() - start, output))
    return min(runs)


def run_loop(rule: str, last: int, options: str) -> tuple[float, str]:
    names = ["n"] if rule.startswith("rule:") else ["a", "b"]
    source = PROGRAM % {
        "shape": f"[{last + 1}]" * len(names),
        "positions": " ".join(f"FOR({name}, 0, {last})" for name in names),
        "position": "".join(f"[{name}]" for name in names),
        "options": options,
    }
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "loop"))
        subprocess.run(["cc", "-O3", "-march=native", "-xc", "-", "-o", program], input=source, text=True, check=True)
        return best_run([program])


def sum_of_values(stats: str) -> int:
    return sum(value * count for value, count in enumerate(json.loads(stats)["histogram"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    grundy = parser.parse_args().grundy
    print("| Rule | N | C | 1 thread | 2 threads |\n|---|---|---|---|---|")
    for rule, last, options in WORKLOADS:
        loop_seconds, total = run_loop(rule, last, options)
        runs = [best_run([grundy, "stats", rule, "-n", str(last), "--json", "-j", threads]) for threads in "12"]
        if any(sum_of_values(output) != int(total) for _, output in runs):
            raise SystemExit(f"{rule}: the two programs disagree on the sum of the values")
        cells = " | ".join(f"{seconds:.2f} s, {loop_seconds / seconds:.1f}x" for seconds, _ in runs)
        print(f"| `{rule}` | {last} | {loop_seconds:.2f} s | {cells} |", flush=True)


if __name__ == "__main__":
    main()
