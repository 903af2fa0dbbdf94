#!/usr/bin/env python3
"""Makes the files in data/ again. data/README.md explains them.

Work is kept in the work folder, so a stopped run goes on where it was.
"""

import argparse
import csv
import io
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]

DATA = Path(__file__).resolve().parent.parent / "data"
FIRST_PASS = 20_000
# Deeper passes: the last heap, for open games with at most so many rare heaps.
PASSES = [(10**6, 2500), (2 * 10**7, 600), (25 * 10**7, 120), (10**10, 40)]
# Solved by Flammenkamp, beyond every pass.
LONG_RUNS = ["4.404", "0.106"]
LARGEST_MOVE = 22
OCTAL_COLUMNS = ["game", "status", "preperiod", "period", "proof", "last_heap", "max_value", "rare_heaps", "last_rare"]


@dataclass
class Runner:
    grundy: str
    work: Path

    def sweep(self, name: str, families: list[str], last_heap: int) -> dict[str, Row]:
        output = self.work / f"{name}.csv"
        subprocess.run([self.grundy, "sweep", *families, "-n", str(last_heap), "-o", output], check=True)
        with output.open(newline="") as file:
            return {row["game"]: row for row in csv.DictReader(file)}

    def sweep_games(self, name: str, games: list[str], last_heap: int) -> dict[str, Row]:
        listing = self.work / f"{name}.txt"
        listing.write_text("\n".join(games))
        return self.sweep(name, [f"@{listing}"], last_heap) if games else {}

    def prove(self, game: str) -> Row:
        command = [self.grundy, "period", game, "--checkpoint", str(self.work / f"{game}.state"), "--json"]
        found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return {column: str(found.get(column, "")) for column in OCTAL_COLUMNS}


def write(name: str, columns: list[str], rows: list[Row]) -> None:
    with (DATA / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def octal(runner: Runner, long_runs: bool) -> None:
    rows = runner.sweep("first", ["0.????", "4.????"], FIRST_PASS)
    # Many codes share a sequence. Of those that look alike, the shortest is searched first.
    alike: dict[tuple[str, ...], list[str]] = {}
    for game in sorted(rows, key=len):
        if rows[game]["status"] != "proved":
            alike.setdefault(tuple(rows[game][key] for key in OCTAL_COLUMNS[-3:]), []).append(game)
    followers = {games[0]: games[1:] for games in alike.values()}

    for last_heap, most_rare in PASSES:
        is_open = [game for game in followers if rows[game]["status"] != "proved"]
        leaders = [game for game in is_open if int(rows[game]["rare_heaps"]) <= most_rare]
        rows |= runner.sweep_games(f"leaders-{last_heap}", leaders, last_heap)
        others = [other for game in leaders if rows[game]["status"] == "proved" for other in followers[game]]
        rows |= runner.sweep_games(f"followers-{last_heap}", others, last_heap)
    if long_runs:
        rows |= {game: runner.prove(game) for game in LONG_RUNS}

    for leader, others in followers.items():
        for game in others:
            rows[game]["like"] = leader if rows[game]["status"] != "proved" else ""
    write("octal-3.csv", [*OCTAL_COLUMNS, "like"], [row for game, row in rows.items() if len(game) <= len("0.777")])
    write("octal-4.csv", [*OCTAL_COLUMNS, "like"], list(rows.values()))


def longest_periods(runner: Runner, flags: list[str]) -> dict[int, tuple[int, str]]:
    """For each largest move, the longest period and the first set that has it."""
    command = [runner.grundy, "sweep", f"subsets:1..{LARGEST_MOVE}", "-n", "1e7", *flags]
    longest: dict[int, tuple[int, str]] = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sweep:
        assert sweep.stdout is not None
        rows = csv.reader(io.TextIOWrapper(sweep.stdout, newline=""))
        next(rows)
        for game, status, _, period, *_ in rows:
            if status != "proved":
                raise SystemExit(f"{game} has no proved period")
            largest = int(game[max(map(game.rfind, ":,.")) + 1 :])
            if int(period) > longest.get(largest, (0, ""))[0]:
                longest[largest] = (int(period), game)
    if sweep.returncode:
        raise SystemExit("the sweep failed")
    return longest


def subtraction(runner: Runner) -> None:
    values, outcomes = longest_periods(runner, []), longest_periods(runner, ["--outcomes"])
    columns = ["largest_move", "value_period", "value_game", "outcome_period", "outcome_game"]
    rows = [map(str, (move, *values[move], *outcomes[move])) for move in sorted(values)]
    write("subtraction.csv", columns, [dict(zip(columns, row, strict=True)) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["octal", "subtraction"])
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    parser.add_argument("--work", type=Path, default=Path("target/data"), help="the work folder")
    parser.add_argument("--skip-long-runs", action="store_true", help=f"leave {' and '.join(LONG_RUNS)} open")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    runner = Runner(arguments.grundy, arguments.work)
    if arguments.part == "octal":
        octal(runner, not arguments.skip_long_runs)
    else:
        subtraction(runner)


if __name__ == "__main__":
    main()
