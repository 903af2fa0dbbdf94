"""The scripts that write data/ must never publish a refuted period, or lose a result."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from make_data import DATA, carried_over, read

pytestmark = pytest.mark.skipif(os.name != "posix", reason="hunt.py locks with fcntl")

HEADER = "game,status,preperiod,period,proof,last_heap,max_value,rare_heaps,last_rare,checked\n"
HUNTED = Path("data/hunt.csv")
GRUNDY = Path(os.environ.get("GRUNDY", DATA.parent / "target/debug/grundy")).resolve()


@pytest.fixture(autouse=True)
def copy_of_the_project(in_empty_folder: None) -> None:
    shutil.copytree(DATA.parent / "scripts", "scripts")
    shutil.copytree(DATA, "data")
    HUNTED.write_text(HEADER)


def hunt(arguments: str, grundy: Path = GRUNDY) -> subprocess.CompletedProcess[str]:
    """Each run starts with no checkpoint."""
    shutil.rmtree("work", ignore_errors=True)
    command = [
        sys.executable,
        "scripts/hunt.py",
        "--grundy",
        str(grundy),
        "--work",
        "work",
        *arguments.split(),
    ]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def listed(game: str, columns: str) -> list[str]:
    return [read(HUNTED)[game][column] for column in columns.split()]


def with_checker_that_exits(status: int) -> Path:
    Path("grundy").symlink_to(GRUNDY)
    Path("grundy-check").write_text(f"#!/bin/sh\nexit {status}\n")
    Path("grundy-check").chmod(0o755)
    return Path("grundy").absolute()


def test_a_better_result_replaces_a_worse_one_and_never_the_reverse() -> None:
    for last_heap, deepest in [(50, "50"), (100, "100"), (60, "100")]:
        assert hunt(f"0.77 -n {last_heap}").returncode == 0
        assert listed("0.77", "status last_heap") == ["none", deepest]
    for flags, checked in [
        ("--check none", ""),
        ("--check sample", "sample"),
        ("", "full"),
        ("--check sample", "full"),
    ]:
        assert hunt(f"0.77 -n 1000 {flags}").returncode == 0
        assert listed("0.77", "status preperiod period checked") == ["proved", "71", "12", checked]
    assert hunt("0.77 -n 100").returncode == 0
    assert listed("0.77", "status checked") == ["proved", "full"]


def test_a_refuted_period_is_removed() -> None:
    hunt("0.77 0.07 -n 1000")
    run = hunt("0.77 -n 1000 --check full", with_checker_that_exits(1))
    assert run.returncode == 1 and "the check failed" in run.stderr
    assert list(read(HUNTED)) == ["0.07"]


def test_a_check_that_does_not_finish_changes_nothing() -> None:
    hunt("0.77 -n 1000")
    before = HUNTED.read_text()
    run = hunt("0.77 -n 1000 --check full", with_checker_that_exits(2))
    assert run.returncode == 1 and "did not finish" in run.stderr
    assert HUNTED.read_text() == before


def test_two_periods_for_one_game_are_reported() -> None:
    HUNTED.write_text(HEADER + "0.77,proved,71,24,guy-smith,200,8,14,70,\n")
    run = hunt("0.77 -n 1000")
    assert run.returncode == 1 and "differs" in run.stderr
    assert listed("0.77", "period") == ["24"]


@pytest.mark.parametrize("game", ["kayles", "0.770", "0.8", "0.12345"])
def test_a_game_outside_the_atlas_is_refused(game: str) -> None:
    run = hunt(f"0.07 {game} -n 1000")
    assert run.returncode == 2 and game in run.stderr
    assert HUNTED.read_text() == HEADER


def row(cells: str) -> dict[str, str]:
    return dict(zip(HEADER.split(",")[:-1], cells.split(","), strict=True))


SWEPT = {"a": row("a,none,,,,1000,9,5,40"), "b": row("b,none,,,,1000,9,7,42")}
LATER_BY = {"a": 0, "b": 2}


def test_a_long_run_is_shifted_for_each_cousin() -> None:
    hunted = row("a,proved,3000,17,window,4000,11,6,2500")
    assert carried_over(hunted, SWEPT, LATER_BY) == {
        "a": hunted,
        "b": row("b,proved,3002,17,window,4002,11,8,2502"),
    }


def test_a_shallower_run_leaves_the_atlas_alone() -> None:
    assert carried_over(row("a,none,,,,999,9,5,40"), SWEPT, LATER_BY) == {}
    assert carried_over(row("a,none,,,,2000,9,5,40"), SWEPT, LATER_BY)["b"] == row(
        "b,none,,,,2002,9,7,42"
    )


def test_rare_heaps_that_a_cousin_has_not_reached_are_not_guessed() -> None:
    swept = SWEPT | {"a": row("a,none,,,,1000,9,6,999")}
    with pytest.raises(SystemExit, match="rare heaps of b"):
        carried_over(row("a,none,,,,2000,9,6,999"), swept, LATER_BY)
