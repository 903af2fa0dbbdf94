"""Graphs and solvers."""

import gc
import itertools
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import definition
import grundy
from grundy import Graph, Solver


def test_a_graph_and_a_solver_follow_the_definition() -> None:
    graph = Graph((heap, parts) for heap in range(60) for parts in definition.kayles(heap))
    solver = Solver(definition.kayles)
    expected = definition.values_of(definition.kayles, 59)
    assert graph.values() == dict(enumerate(expected))
    assert [solver.value(heap) for heap in reversed(range(60))] == expected[::-1]
    for heaps in itertools.combinations([0, 5, 12, 17, 59], 2):
        assert graph.solve(heaps, moves=3) == solver.solve(heaps, moves=3)


def test_tuples_are_positions() -> None:
    board = list(itertools.product(range(9), range(9)))
    graph = Graph((position, move) for position in board for [move] in definition.queen(position))
    assert graph.values() == {position: definition.wythoff(*position) for position in board}
    assert Solver(definition.queen).solve([(3, 6)]).moves == [
        grundy.Move(index=0, from_=(3, 6), to=[(3, 5)])
    ]


def test_positions_that_look_alike_stay_apart() -> None:
    chain = [1, "1", "\u00e9", "e\u0301", "x" * 99 + "a", "x" * 99 + "b", 10**5000, None]
    assert list(Graph(itertools.pairwise(chain)).values().values()) == [1, 0] * 4


def test_edges_may_be_an_array_or_none_at_all() -> None:
    edges: Any = np.array([[2, 1], [1, 0], [2, 0]])
    assert Graph(edges).values() == {2: 2, 1: 1, 0: 0}
    assert Graph([]).values() == {}
    assert Graph([("a", [])]).values() == {"a": 1}


def test_a_graph_is_read_from_a_file() -> None:
    Path("moves.txt").write_text("a b c\nc d\n")
    graph = Graph.read("moves.txt", adjacency=True)
    assert graph.values() == {"a": 2, "b": 0, "c": 1, "d": 0}
    assert graph.solve(["a", "c"]).moves == [grundy.Move(index=0, from_="a", to=["c"])]
    with pytest.raises(grundy.Error, match="no position 'e'"):
        graph.value("e")


def test_a_cycle_is_an_error() -> None:
    with pytest.raises(grundy.Error, match="'a' -> 'b' -> 'a'"):
        Graph([("a", "b"), ("b", "a")])
    with pytest.raises(grundy.Error, match="cycle"):
        Solver[int](lambda n: [[(n + 1) % 5]]).value(0)


def test_play_may_be_deep_but_not_endless() -> None:
    assert Solver[int](lambda n: [[n - 1]] if n else []).value(200_001) == 1
    with pytest.raises(grundy.Error, match="check that it ends"):
        Solver[int](lambda n: [[n - 1]], memory="4M").value(5)


def test_an_exception_leaves_no_false_value() -> None:
    failures = [20, 10, 0]

    def options(heap: int) -> list[list[int]]:
        if heap in failures:
            failures.remove(heap)
            raise KeyboardInterrupt
        return definition.kayles(heap)

    solver = Solver(options)
    while failures:
        with pytest.raises(KeyboardInterrupt):
            solver.value(40)
    assert [solver.value(heap) for heap in range(41)] == definition.values_of(definition.kayles, 40)


def test_a_function_that_calls_its_solver_does_not_hang() -> None:
    solver: Solver[int] = Solver(lambda n: [[solver.value(n - 1)]])
    with pytest.raises(grundy.Error, match="in use"):
        solver.value(3)


def test_a_solver_in_a_cycle_of_references_is_collected() -> None:
    class Owner:
        def __init__(self) -> None:
            self.solver = Solver(self.options)
            self.solver.value(5)

        def options(self, heap: int) -> list[list[int]]:
            return definition.kayles(heap)

    owner = weakref.ref(Owner())
    gc.collect()
    assert owner() is None
