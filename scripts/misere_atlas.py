#!/usr/bin/env python3
"""Makes data/misere-4.csv again. data/README.md explains it.

Work is kept in the work folder, so a stopped run goes on where it was. The searches are limited by time, so another
machine ends its open rows at other heaps.
"""

import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from make_data import DATA, Row, read, write

COLUMNS = ["game", "status", "preperiod", "period", "last_heap", "order", "losing"]
FIRST_SECONDS = 0.1
SECOND_SECONDS = 0.5
# A quotient that gets this far in the second pass has all but stopped growing.
QUIET_HEAP = 1000
LATEST_NORMAL_PERIOD = 10**6
# A proof needs twice the heaps of the first period, and the misère period may start later than the normal one.
DEEP_HEAPS_PER_NORMAL_HEAP = 3
LEAST_DEEP_HEAPS = 100_000


def sweep(grundy: str, output: Path, families: list[str], seconds: float) -> dict[str, Row]:
    command = [grundy, "sweep", *families, "--misere", "--time", f"{seconds}s", "-o", str(output)]
    subprocess.run(command, check=True)
    return read(output)


def confirmed_row(grundy: str, work: Path, game: str, last_heap: int) -> Row:
    """Searches one game. A proof ends the program unless grundy-check confirms it."""
    record, certificate = work / f"{game}-{last_heap}.json", work / f"{game}.certificate"
    if not record.exists():
        limits = ["-n", str(last_heap), "--time", f"{30 + last_heap // 20_000}s", "-j", "1"]
        run = subprocess.run(
            [grundy, "quotient", game, *limits, "-o", certificate, "--json"], stdout=subprocess.PIPE, check=False
        )
        if run.returncode == 0:
            subprocess.run([f"{grundy}-check", certificate], stdout=subprocess.DEVNULL, check=True)
        elif run.returncode != 1:
            raise SystemExit(run.returncode)
        certificate.unlink()
        record.write_bytes(run.stdout)
    found = json.loads(record.read_bytes())
    cells = {column: "" if found[column] is None else str(found[column]) for column in COLUMNS}
    return cells | {"status": "proved" if cells["period"] else "none"}


def is_proved(row: Row) -> bool:
    return row["status"] == "proved"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grundy", default="target/release/grundy", help="the program, with grundy-check beside it")
    parser.add_argument("--work", type=Path, default=Path("target/data/misere"), help="the work folder")
    parser.add_argument("--jobs", type=int, default=2, help="how many deep searches and checks run at once")
    arguments = parser.parse_args()
    grundy, work = arguments.grundy, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    normal = read(DATA / "octal-4.csv")

    rows = sweep(grundy, work / "first.csv", ["0.????", "4.????"], FIRST_SECONDS)
    hopeful = [game for game, row in normal.items() if is_proved(row) and not row["like"] and not is_proved(rows[game])]
    (work / "second.txt").write_text("\n".join(hopeful))
    rows |= sweep(grundy, work / "second.csv", [f"@{work / 'second.txt'}"], SECOND_SECONDS)

    def search(last_heaps: dict[str, int]) -> None:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            found = pool.map(lambda game: confirmed_row(grundy, work, game, last_heaps[game]), last_heaps)
            rows.update(zip(last_heaps, found, strict=True))

    def first_period_end(game: str) -> int:
        return int(normal[game]["preperiod"]) + int(normal[game]["period"])

    def deep(game: str) -> int:
        return max(DEEP_HEAPS_PER_NORMAL_HEAP * first_period_end(game), LEAST_DEEP_HEAPS)

    search({game: int(row["last_heap"]) for game, row in rows.items() if is_proved(row)})
    quiet = [game for game in hopeful if not is_proved(rows[game]) and int(rows[game]["last_heap"]) >= QUIET_HEAP]
    search({game: deep(game) for game in quiet if first_period_end(game) <= LATEST_NORMAL_PERIOD})
    solved_forms = {normal[game]["standard"] for game, row in rows.items() if is_proved(row)}
    cousins = [game for game, row in rows.items() if not is_proved(row) and normal[game]["standard"] in solved_forms]
    search({game: deep(game) for game in cousins})
    write("misere-4.csv", COLUMNS, list(rows.values()))


if __name__ == "__main__":
    main()
