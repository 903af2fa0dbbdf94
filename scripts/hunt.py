#!/usr/bin/env python3
"""Searches games for a period on one thread, and records each result in data/hunt.csv as it comes.

Checkpoints and journals are kept in the work folder, so a stopped run goes on where it was. Run one copy for
each core, with different games.
"""

import argparse
import fcntl
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from make_data import DATA, Row, read, write

FROM_CHECKPOINT = "game preperiod period proof last_heap max_value rare_heaps last_rare"
COLUMNS = "game status preperiod period proof last_heap max_value rare_heaps last_rare checked"
# A shard is spread over the whole run, and anyone can check the same one again.
CHECKS = {"full": [], "sample": ["--shard", "0/32"]}
REFUTED = 1


def search(grundy: str, game: str, last_heap: str, checkpoint: Path) -> Row:
    command = [grundy, "period", game, "-n", last_heap, "-j", "1", "--checkpoint", str(checkpoint)]
    run = subprocess.run([*command, "--progress", "5m"], check=False)
    if run.returncode not in (0, 1):
        raise SystemExit(run.returncode)
    info = json.loads(subprocess.check_output([grundy, "info", checkpoint, "--json"]))
    cells = {column: "" if info[column] is None else str(info[column]) for column in FROM_CHECKPOINT.split()}
    # A checkpoint holds a period only if it is proved, and the file lists no pattern that is merely observed.
    return cells | {"status": "proved" if cells["period"] else "none", "checked": ""}


@contextmanager
def recorded_rows() -> Iterator[dict[str, Row]]:
    """Lends the rows of hunt.csv to one process at a time, and writes them back."""
    folder = os.open(DATA, os.O_RDONLY)  # The file itself cannot hold the lock, as it is replaced.
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        rows = read(DATA / "hunt.csv")
        yield rows
        write("hunt.csv", COLUMNS.split(), [rows[game] for game in sorted(rows)])
    finally:
        os.close(folder)


def worth(row: Row) -> tuple[bool, int, int]:
    """A period is worth more than none, then a more thorough check, and then a deeper search."""
    return row["status"] == "proved", ["", "sample", "full"].index(row["checked"]), int(row["last_heap"])


def record(row: Row) -> None:
    with recorded_rows() as rows:
        earlier = rows.get(row["game"], row)
        periods = {(each["preperiod"], each["period"]) for each in (row, earlier) if each["status"] == "proved"}
        if len(periods) > 1:
            raise SystemExit(f"{row['game']}: this run's period differs from the one in hunt.csv, which is kept")
        rows[row["game"]] = max(row, earlier, key=worth)


def check(grundy: str, game: str, checkpoint: Path, depth: str) -> None:
    """Ends the program unless the period passes."""
    command = [f"{grundy}-check", checkpoint, "-j", "1", "--journal", checkpoint.with_suffix(".journal")]
    run = subprocess.run([*map(str, command), *CHECKS[depth]], check=False)
    if run.returncode == REFUTED:
        with recorded_rows() as rows:
            rows.pop(game, None)
        raise SystemExit(f"{game}: the check failed, so hunt.csv has no row for it now. Make the atlas again.")
    if run.returncode:
        raise SystemExit(f"{game}: the check did not finish, so nothing is recorded. The checkpoint is kept.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    parser.add_argument("-n", dest="last_heap", default="1e11", help="the last heap to search")
    parser.add_argument("--check", choices=[*CHECKS, "none"], default="full", help="how much grundy-check does")
    parser.add_argument("--grundy", default="target/release/grundy", help="the program, with grundy-check beside it")
    parser.add_argument("--work", type=Path, default=Path("target/data"), help="the work folder")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.games) - set(read(DATA / "octal-4.csv"))):
        parser.error(f"not in the column `game` of octal-4.csv: {', '.join(unknown)}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    for game in arguments.games:
        checkpoint = arguments.work / f"{game}.state"
        row = search(arguments.grundy, game, arguments.last_heap, checkpoint)
        if row["status"] == "proved" and arguments.check != "none":
            check(arguments.grundy, game, checkpoint, arguments.check)
            row["checked"] = arguments.check
        record(row)


if __name__ == "__main__":
    main()
