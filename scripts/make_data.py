#!/usr/bin/env python3
"""Makes the atlases in data/ again. data/README.md explains them.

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
FIRST_PASS = 200_000
# Deeper passes: the last heap, for open games with at most so many rare heaps.
PASSES = [(10**6, 2500), (2 * 10**7, 600), (25 * 10**7, 120), (10**10, 40)]
# These join the first deeper pass in spite of their rare heaps, so that their rows stay as deep as those published.
LATE_RARE_HEAPS = "0.0344 0.0454 0.1064 0.1256 0.1314 0.2016 0.3162 0.3314 0.3704 4.3674"
HEXADECIMAL_LAST_HEAP = 10_000
HEXADECIMAL_OBSERVED_LAST_HEAP = 40_000
LARGEST_MOVE = 22
OCTAL_COLUMNS = "game status preperiod period proof last_heap max_value rare_heaps last_rare like standard shift"
SAME_IN_COUSINS = "status period proof max_value"
HEXADECIMAL_COLUMNS = "game status preperiod period saltus proof last_heap"


@dataclass
class Runner:
    grundy: str
    work: Path

    def sweep(self, name: str, families: list[str], last_heap: int) -> dict[str, Row]:
        output = self.work / f"{name}-{last_heap}.csv"
        subprocess.run([self.grundy, "sweep", *families, "-n", str(last_heap), "-o", output], check=True)
        return read(output)

    def sweep_games(self, name: str, games: list[str], last_heap: int) -> dict[str, Row]:
        listing = self.work / f"{name}-{last_heap}.txt"
        listing.write_text("\n".join(games))
        return self.sweep(name, [f"@{listing}"], last_heap)

    def standard_form(self, game: str) -> tuple[str, int]:
        info = json.loads(subprocess.check_output([self.grundy, "info", game, "--json"]))
        return info["standard"], info["shift"]


def read(path: Path) -> dict[str, Row]:
    with path.open(newline="") as file:
        return {row["game"]: row for row in csv.DictReader(file)}


def write(name: str, columns: list[str], rows: list[Row]) -> None:
    partial = DATA / f"{name}.partial"
    with partial.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    partial.replace(DATA / name)


def carried_over(hunted: Row, rows: dict[str, Row], later_by: dict[str, int]) -> dict[str, Row]:
    """What a long run adds to `rows`, for each cousin whose values come `later_by` so many heaps."""
    swept = rows[hunted["game"]]
    is_deeper = hunted["status"] == "proved" or int(hunted["last_heap"]) > int(swept["last_heap"])
    if swept["status"] == "proved" or not is_deeper:
        return {}
    changes = {}
    for game, later in later_by.items():
        # The counts differ by the rare heaps within the shift, if both end at the same heap of the form.
        if int(rows[game]["last_rare"]) - later != int(swept["last_rare"]):
            raise SystemExit(f"the rare heaps of {game} do not follow from those of {hunted['game']}")
        more_rare = int(rows[game]["rare_heaps"]) - int(swept["rare_heaps"])
        added = {"preperiod": later, "last_heap": later, "last_rare": later, "rare_heaps": more_rare}
        cells = {column: hunted[column] and str(int(hunted[column]) + number) for column, number in added.items()}
        changes[game] = rows[game] | cells | {column: hunted[column] for column in SAME_IN_COUSINS.split()}
    return changes


def octal(runner: Runner) -> None:
    rows = runner.sweep("octal", ["0.????", "4.????"], FIRST_PASS)
    forms = {game: runner.standard_form(game) for game in rows}
    cousins: dict[str, list[str]] = {}
    for game in sorted(rows, key=lambda game: (len(game), forms[game][1])):
        cousins.setdefault(forms[game][0], []).append(game)

    for last_heap, most_rare in PASSES:
        is_open = [games for games in cousins.values() if any(rows[game]["status"] != "proved" for game in games)]
        promising = [games for games in is_open if min(int(rows[game]["rare_heaps"]) for game in games) <= most_rare]
        rows |= runner.sweep_games("octal", [game for games in promising for game in games], last_heap)

    late = [cousin for game in LATE_RARE_HEAPS.split() for cousin in cousins[forms[game][0]]]
    rows |= runner.sweep_games("late", late, PASSES[0][0])

    for hunted, result in read(DATA / "hunt.csv").items():
        form, shift = forms[hunted]
        rows |= carried_over(result, rows, {game: forms[game][1] - shift for game in cousins[form]})

    for game, (form, shift) in forms.items():
        first = cousins[form][0]
        rows[game] |= {"like": first if first != game else "", "standard": form, "shift": str(shift)}
    write("octal-3.csv", OCTAL_COLUMNS.split(), [row for game, row in rows.items() if len(game) <= len("0.777")])
    write("octal-4.csv", OCTAL_COLUMNS.split(), list(rows.values()))


def hexadecimal(runner: Runner) -> None:
    codes = [f"0.{number:03X}" for number in range(16**3)]
    leaving_three = [code for code in codes if max(code[2:]) >= "8"]
    rows = runner.sweep_games("hexadecimal", leaving_three, HEXADECIMAL_LAST_HEAP)
    observed = [code for code, row in rows.items() if row["status"] == "observed"]
    rows |= runner.sweep_games("hexadecimal", observed, HEXADECIMAL_OBSERVED_LAST_HEAP)
    write("hexadecimal-3.csv", HEXADECIMAL_COLUMNS.split(), list(rows.values()))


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
    parts = {"octal": octal, "hexadecimal": hexadecimal, "subtraction": subtraction}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--grundy", default="target/release/grundy", help="the program to run")
    parser.add_argument("--work", type=Path, default=Path("target/data"), help="the work folder")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    parts[arguments.part](Runner(arguments.grundy, arguments.work))


if __name__ == "__main__":
    main()
