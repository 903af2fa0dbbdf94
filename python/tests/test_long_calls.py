"""Progress, Ctrl-C, threads and processes."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import definition
import grundy
from grundy import Game

DENSE = Game("0.007")
# Each would take hours.
ENDLESS: list[Callable[[], object]] = [
    lambda: DENSE.values(10**8, memory="1G"),
    lambda: DENSE.value(10**8, time=1e9),
    lambda: DENSE.period(10**8),
    lambda: DENSE.stats(10**8),
    lambda: DENSE.list(10**8, value=0),
    lambda: DENSE.count(10**8, heaps=2),
    lambda: DENSE.compare(DENSE, 10**8),
    lambda: DENSE.write_table("dense.txt", 10**8),
    lambda: Game("rule(a, b): (a-k, b-j) for k in 1..a for j in 1..b if gcd(k, j) == 1").values(
        2000
    ),
    lambda: grundy.solve([(DENSE, 10**8)], time=1e9),
    lambda: DENSE.quotient(time=1e9),
    lambda: DENSE.genus(10**4),
    lambda: DENSE.values(10**4, misere=True),
    lambda: DENSE.options(10**8, time=1e9),
    lambda: DENSE.plot(10**8),
    lambda: grundy.solve([(DENSE, 10**4)], misere=True, time=1e9),
    lambda: list(grundy.sweep(DENSE, misere=True, time=1e9)),
    lambda: list(grundy.sweep("0.00?", 10**8)),
    lambda: grundy.sweep("subsets:1..{a}", size=1, loops=["a in 90000..99999", "b in 1..999"]),
]


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_a_call(call: Callable[[], object]) -> None:
    # The timer's thread can run only if the call releases the GIL.
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert DENSE.value(9) == 3


class Enough(Exception):
    pass


def stop_after_some_heaps(progress: grundy.Progress) -> None:
    assert threading.current_thread() is threading.main_thread()
    if progress.done > 1000:
        raise Enough(progress)


def test_stopped_work_is_kept() -> None:
    with pytest.raises(Enough) as stopped:
        DENSE.write_table("t.grundy", 10**8, progress=stop_after_some_heaps)
    assert stopped.value.args[0].total == 10**8 + 1
    table = grundy.open("t.grundy")
    assert np.array_equal(table.values(1000), DENSE.values(1000)) and table.last_heap >= 1000

    with pytest.raises(Enough):
        DENSE.stats(10**8, checkpoint="s.state", progress=stop_after_some_heaps)
    assert DENSE.stats(10**8, checkpoint="s.state", time=0).last_heap >= 1000


def test_a_sweep_is_lazy() -> None:
    rows = grundy.sweep("subsets:1..50", threads=1)
    assert [next(rows).index for _ in range(3)] == [0, 1, 2]


def test_threads_share_a_game() -> None:
    game = Game("0.6")
    heaps = range(0, 3000, 37)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(game.value, heaps)) == game.values(3000)[heaps].tolist()


def stats_on_two_threads(game: Game) -> grundy.Stats:
    return game.stats(30_000, threads=2)


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_processes_work_after_the_parent_has_used_threads(method: str) -> None:
    games = [Game("0.6"), Game("0.161")]
    expected = [stats_on_two_threads(game) for game in games]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(stats_on_two_threads, games).get(timeout=300) == expected


def test_games_and_results_pickle() -> None:
    Path("moves.txt").write_text("2\n5\n11\n")
    game = Game("sub:@moves.txt")
    Path("moves.txt").unlink()
    results = [game.period(1000), game.stats(50), game.count(9, heaps=2), game.compare("nim", 5)]
    for original in [
        game,
        Game(definition.WYTHOFF),
        *results,
        grundy.solve([(game, 7)]),
        next(grundy.sweep(game)),
    ]:
        assert pickle.loads(pickle.dumps(original)) == original
        assert repr(original).startswith(f"{type(original).__name__}(")
    assert type(pickle.loads(pickle.dumps(grundy.Error("why")))) is grundy.Error


def test_tables_graphs_and_solvers_pickle() -> None:
    Game("kayles").write_table("k.grundy", 20)
    Path("moves.txt").write_text("a -> b\n")
    originals = [
        (grundy.open("k.grundy"), 12, 4),
        (grundy.Graph([(1, 0), (2, 1), (2, [1, 1])]), 2, 2),
        (grundy.Graph.read("moves.txt"), "a", 1),
        (grundy.Solver(definition.kayles), 12, 4),
    ]
    for original, position, value in originals:
        assert pickle.loads(pickle.dumps(original)).value(position) == value


def test_a_pickle_refuses_a_file_that_holds_something_else_now() -> None:
    Game("kayles").write_table("k.grundy", 20)
    Path("values.txt").write_text("0 0\n1 1\n2 2\n")
    Path("moves.txt").write_text("a -> b\n")
    originals = [grundy.open("k.grundy"), grundy.open("values.txt"), grundy.Graph.read("moves.txt")]
    pickles = [pickle.dumps(original) for original in originals]
    Game("kayles").write_table("k.grundy", 30)
    assert [pickle.loads(saved).value(2) for saved in pickles[:2]] == [2, 2]
    Game("nim").write_table("k.grundy", 30, force=True)
    Path("values.txt").write_text("0 0\n1 1\n2 0\n")
    Path("moves.txt").write_text("b -> a\n")
    for saved in pickles:
        with pytest.raises(OSError, match="no longer"):
            pickle.loads(saved)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_does_not_keep_a_lock() -> None:
    child = multiprocessing.get_context("fork").Process(target=signal.pause)

    def fork_and_stop(progress: grundy.Progress) -> None:
        if progress.done > 1000:
            child.start()
            raise Enough

    try:
        with pytest.raises(Enough):
            DENSE.write_table("t.grundy", 10**8, progress=fork_and_stop)
        DENSE.write_table("t.grundy", 5)
        assert child.is_alive()
    finally:
        child.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on private memory")
def test_a_list_that_the_system_has_no_memory_for_is_an_error() -> None:
    program = """
import resource, grundy
status = open("/proc/self/status")
used = next(int(line.split()[1]) << 10 for line in status if line.startswith("VmData"))
resource.setrlimit(resource.RLIMIT_DATA, (used + (64 << 20),) * 2)
try:
    grundy.Game("sub:1").list(10**10, value=0, memory="1000G", threads=1)
except grundy.Error as error:
    print(error)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0 and "the system gave less memory" in run.stdout, run.stderr
