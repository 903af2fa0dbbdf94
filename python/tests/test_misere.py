"""Misère play, against the game tree."""

import itertools
import pickle
from collections.abc import Callable
from typing import Any

import pytest

import definition
import grundy
from grundy import Game, Solver

KAYLES = definition.misere_values(definition.kayles)


@pytest.mark.parametrize(
    ("notation", "options"),
    [
        ("kayles", definition.kayles),
        ("sub:squares", definition.squares),
        ("rule: n-1; n/2", definition.halving),
    ],
)
def test_values_follow_the_tree(notation: str, options: Callable[[int], list[list[int]]]) -> None:
    game, value = Game(notation), definition.misere_values(options)
    expected = [value([heap]) for heap in range(17)]
    assert game.values(16, misere=True).tolist() == expected
    assert game.outcomes(16, min_heap=3, misere=True).tolist() == list(map(bool, expected[3:]))
    assert game.list(16, value=1, misere=True).tolist() == [
        n for n in range(17) if expected[n] == 1
    ]
    assert game.compare(expected, misere=True) and not game.compare(expected)
    assert [genus.digits[0] for genus in game.genus(16)] == expected
    assert [Solver(options).value(heap, misere=True) for heap in range(17)] == expected
    game.write_table("m.txt", 16, misere=True)
    assert grundy.open("m.txt").values().tolist() == expected
    game.write_table("normal.grundy", 16)
    assert grundy.open("normal.grundy").values(misere=True, copy=False).tolist() == expected


def test_sums_and_their_moves_follow_the_tree() -> None:
    solver = Solver(definition.kayles)
    for heaps in itertools.combinations_with_replacement([0, 1, 2, 5, 6], 3):
        expected = {
            (index, *sorted(filter(None, parts)))
            for index, heap in enumerate(heaps)
            for parts in definition.kayles(heap)
            if not KAYLES([*heaps[:index], *parts, *heaps[index + 1 :]])
        }
        solutions: list[grundy.Solution[Any]] = [
            solver.solve(heaps, misere=True, moves=99),
            grundy.solve([("kayles", heap) for heap in heaps], misere=True, moves=99),
        ]
        for found in solutions:
            assert (found.winner == "first") == bool(KAYLES(heaps))
            assert {
                (move.index, *sorted(filter(None, move.to))) for move in found.moves
            } == expected


def test_a_quotient_decides_heaps_of_any_size() -> None:
    quotient = Game("kayles").quotient()
    words = quotient.presentation()
    assert (quotient.order, quotient.preperiod, quotient.period) == (40, 71, 12) and words
    is_lost = [word in words.losing for word in words.heaps]
    assert is_lost[:17] == [not KAYLES([heap]) for heap in range(17)]
    heaps = range(10**15, 10**15 + 12)
    wins = [not is_lost[71 + (heap - 71) % 12] for heap in heaps]
    assert Game("kayles").outcomes(heaps[-1], min_heap=heaps[0], misere=True).tolist() == wins
    winners = [grundy.solve([("kayles", heap)], misere=True, moves=1).winner for heap in heaps]
    assert [winner == "first" for winner in winners] == wins


def test_a_partial_quotient_says_so() -> None:
    found = Game("0.07").quotient(24)
    assert (found.status, found.last_heap, found.period, found.order) == ("partial", 24, None, 24)
    assert Game("0.07").quotient(time=0).stopped_by == "time"


@pytest.mark.parametrize("notation", ["0.123", "0.07"])
def test_a_pickled_quotient_keeps_its_presentation(notation: str) -> None:
    quotient = Game(notation).quotient(25)
    copy = pickle.loads(pickle.dumps(quotient))
    assert (copy, str(copy), copy.presentation()) == (
        quotient,
        str(quotient),
        quotient.presentation(),
    )


def test_a_sweep_gives_each_quotient() -> None:
    rows = list(grundy.sweep("0.12?", 12, misere=True))
    quotients = [Game(row.game).quotient(12) for row in rows]
    assert len(rows) == 8
    for row, found in zip(rows, quotients, strict=True):
        assert row.variables == {"order": found.order, "losing": found.losing}
        assert (row.preperiod, row.period) == (found.preperiod, found.period)
