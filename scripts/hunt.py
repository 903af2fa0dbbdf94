#!/usr/bin/env python3
"""Searches games for a period on one thread, and records each result in data/hunt.csv as it comes.

Checkpoints are kept in the work folder, so a stopped run goes on where it was. Run one copy for each core,
with different games.
"""

import argparse
import fcntl
import json
import subprocess
from pathlib import Path

from make_data import DATA, Row, read, write

FROM_CHECKPOINT = "game preperiod period proof last_heap max_value rare_heaps last_rare"
COLUMNS = "game status preperiod period proof last_heap max_value rare_heaps last_rare checked"
# A shard is spread over the whole run, and anyone can check the same one again.
CHECKS = {"full": [], "sample": ["--shard", "0/32"]}


def search(grundy: str, game: str, last_heap: str, checkpoint: Path) -> Row:
    command = [grundy, "period", game, "-n", last_heap, "-j", "1", "--checkpoint", str(checkpoint), "--json"]
    run = subprocess.run([*command, "--progress", "5m"], stdout=subprocess.PIPE, check=False)
    if run.returncode not in (0, 1):
        raise SystemExit(run.returncode)
    info = json.loads(subprocess.check_output([grundy, "info", checkpoint, "--json"]))
    cells = {column: "" if info[column] is None else str(info[column]) for column in FROM_CHECKPOINT.split()}
    return cells | {"status": json.loads(run.stdout)["status"], "checked": ""}


def record(row: Row) -> None:
    with (DATA / "hunt.csv").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        rows = read(DATA / "hunt.csv") | {row["game"]: row}
        write("hunt.csv", COLUMNS.split(), [rows[game] for game in sorted(rows)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    parser.add_argument("-n", dest="last_heap", default="1e11", help="the last heap to search")
    parser.add_argument("--check", choices=CHECKS, default="sample", help="how much grundy-check does for a period")
    parser.add_argument("--grundy", default="target/release/grundy", help="the program, with grundy-check beside it")
    parser.add_argument("--work", type=Path, default=Path("target/data"), help="the work folder")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for game in arguments.games:
        checkpoint = arguments.work / f"{game}.state"
        row = search(arguments.grundy, game, arguments.last_heap, checkpoint)
        record(row)
        if row["status"] == "proved":
            subprocess.run([f"{arguments.grundy}-check", checkpoint, "-j", "1", *CHECKS[arguments.check]], check=True)
            record(row | {"checked": arguments.check})


if __name__ == "__main__":
    main()
