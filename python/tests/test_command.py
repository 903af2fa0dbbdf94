"""The module against the commands: their words and their files."""

import functools
import os
import shlex
import subprocess
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import grundy
import with_commands
from grundy import Game

pytestmark = pytest.mark.skipif("GRUNDY" not in os.environ, reason="GRUNDY must name the command")

GRUNDY = Path(os.environ.get("GRUNDY", "grundy"))
CHECKER = GRUNDY.with_stem("grundy-check")
KAYLES, WYTHOFF = Game("kayles"), Game("wythoff")


def run(line: str, program: Path = GRUNDY) -> str:
    return subprocess.run(
        [program, *shlex.split(line)], capture_output=True, encoding="utf-8"
    ).stdout


def in_full(quotient: grundy.Quotient) -> str:
    return f"{quotient}\n{quotient.presentation()}"


WORDS: dict[str, Callable[[], object]] = {
    "period kayles -n 1000 --exceptions": lambda: KAYLES.period(1000, exceptions=True),
    "period kayles -n 1000 --outcomes": lambda: KAYLES.period(1000, outcomes=True),
    "period sub:1..3 -n 100": lambda: Game("sub:1..3").period(100),
    "period wythoff --along 3,n -n 500": lambda: WYTHOFF.along("3,n").period(500),
    "stats officers -n 5000": lambda: Game("officers").stats(5000),
    "stats 0.106 -n 5000": lambda: Game("0.106").stats(5000),
    "stats wythoff -n 5x9 --where a<b": lambda: WYTHOFF.stats((5, 9), where="a<b"),
    "compare 0.161 0.36 -n 1000": lambda: Game("0.161").compare("0.36", 1000),
    "compare 0.07 0.137 -n 99 --shift 1": lambda: Game("0.07").compare("0.137", 99, shift=1),
    "count nim --from 2 -n 9 --heaps 3 --ordered": lambda: Game("nim").count(
        9, min_heap=2, heaps=3, ordered=True
    ),
    "count wythoff --from 1x2 -n 5x9 --heaps 2 --where a<b --mod 7": lambda: WYTHOFF.count(
        (5, 9), min_heap=(1, 2), heaps=2, where="a<b", modulus=7
    ),
    "period 0.6 -n 100": lambda: next(grundy.sweep("0.6", 100)),
    "options kayles 5": lambda: KAYLES.options(5),
    "options kayles 0": lambda: KAYLES.options(0),
    "options wythoff 2,3": lambda: WYTHOFF.options((2, 3)),
    "solve kayles 12 7 + nim 5": lambda: grundy.solve([(KAYLES, 12), (KAYLES, 7), ("nim", 5)]),
    "solve grundy 8": lambda: grundy.solve([("grundy", 8)]),
    "solve nim 3 3": lambda: grundy.solve([("nim", 3), ("nim", 3)]),
    "solve wythoff 3,6": lambda: grundy.solve([(WYTHOFF, (3, 6))]),
    "solve kayles 2 --misere": lambda: grundy.solve([(KAYLES, 2)], misere=True),
    "genus kayles -n 9": lambda: "\n".join(f"{n} {one}" for n, one in enumerate(KAYLES.genus(9))),
    "quotient 0.123": lambda: in_full(Game("0.123").quotient()),
    "quotient 0.07 -n 12": lambda: in_full(Game("0.07").quotient(12)),
}


@pytest.mark.parametrize("line", WORDS)
def test_a_result_prints_in_the_commands_words(line: str) -> None:
    assert str(WORDS[line]()).split() == run(line).split()


@pytest.mark.parametrize("terms", ["a", "a b", "c", "d"])
def test_a_graph_and_a_solver_print_in_the_commands_words(terms: str) -> None:
    Path("moves.txt").write_text("a -> b + c\na -> c\nb -> c\nd ->\n")
    options: dict[str, list[list[str]]]
    options = {"a": [["b", "c"], ["c"]], "b": [["c"]], "c": [], "d": [[]]}
    for game in (grundy.Graph.read("moves.txt"), grundy.Solver(options.__getitem__)):
        assert f"{game.solve(terms.split())}\n" == run(f"graph moves.txt {terms}")


@pytest.mark.parametrize("has_executor", [False, True])
def test_the_command_goes_on_from_a_timed_sweep(has_executor: bool) -> None:
    with ThreadPoolExecutor(2) as pool:
        executor = pool if has_executor else None
        rows = list(grundy.sweep("0.?", 500, seconds=True, output="own.csv", executor=executor))
    lines = Path("own.csv").read_text().splitlines(keepends=True)
    assert [row.seconds for row in rows] == [float(line.split(",")[-1]) for line in lines[1:]]
    Path("own.csv").write_text("".join(lines[:4]))
    run("sweep 0.? -n 500 --seconds -o own.csv")
    assert len(Path("own.csv").read_text().splitlines()) == len(lines) == 9
    assert next(grundy.sweep("0.?", 500)).seconds is None


def test_the_checker_confirms_a_saved_quotient() -> None:
    KAYLES.quotient().save("k.json")
    assert subprocess.run([CHECKER, "k.json"], capture_output=True).returncode == 0


@pytest.mark.parametrize("extension", ["png", "svg"])
def test_a_picture_is_the_commands(extension: str) -> None:
    picture = WYTHOFF.plot((9, 30), title="Queens")
    picture.save(f"own.{extension}")
    run(f"plot wythoff -n 9x30 --title Queens -o its.{extension}")
    its = Path(f"its.{extension}").read_bytes()
    assert Path(f"own.{extension}").read_bytes() == its
    assert (picture._repr_png_() == its) == (extension == "png")


@pytest.mark.parametrize("has_executor", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_a_sweep_resumes_the_commands_file(has_executor: bool, misere: bool) -> None:
    run(f"sweep 0.{{a}}? --for 'a in 1..3' -n 12 --shard 1/2 -o its.csv {'--misere' * misere}")
    whole = Path("its.csv").read_text()
    with ThreadPoolExecutor(2) as pool:
        sweep = functools.partial(
            grundy.sweep, "0.{a}?", 12, loops="a in 1..3", shard="1/2", misere=misere
        )
        expected = list(sweep())
        for kept in [0, len(whole) // 2, len(whole)]:
            Path("own.csv").write_text(whole[:kept])
            assert (
                list(sweep(output="own.csv", executor=pool if has_executor else None)) == expected
            )
            assert Path("own.csv").read_text() == whole
        with pytest.raises(OSError, match="another sweep"):
            list(grundy.sweep("0.?", output="own.csv", executor=pool if has_executor else None))


def test_a_wheel_installs_the_commands() -> None:
    wheel = Path("empty-1-py3-none-any.whl")
    with zipfile.ZipFile(wheel, "w") as file:
        file.writestr(
            "empty-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: empty\nVersion: 1"
        )
        file.writestr("empty-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        file.writestr("empty-1.dist-info/RECORD", "empty-1.dist-info/RECORD,,\n")
    with_commands.add_programs(wheel, [CHECKER])
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--target=installed"]
    subprocess.run([*pip, str(wheel)], check=True)
    [installed] = Path("installed").glob(f"*/{CHECKER.name}")
    assert run("--version", installed).startswith("grundy-check")
