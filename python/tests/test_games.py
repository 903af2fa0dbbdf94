"""Each question about a game, against the definition and against the command."""

import dataclasses
import itertools
import json
import math
import os
import pickle
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import definition
import grundy
from grundy import Game


@pytest.mark.parametrize(
    ("notation", "options"),
    [
        ("kayles", definition.kayles),
        ("sub:squares", definition.squares),
        ("rule: n-1; n/2", definition.halving),
    ],
)
def test_values_follow_the_definition(
    notation: str, options: Callable[[int], list[list[int]]]
) -> None:
    game = Game(notation)
    expected = definition.values_of(options, 400)
    assert game.values(400).tolist() == expected
    assert game.values(400, min_heap=123, threads=3).tolist() == expected[123:]
    for heap in [*range(200), 400, 7, 399]:
        assert game.value(heap) == expected[heap]
    assert game.list(400, value=1).tolist() == [
        heap for heap, value in enumerate(expected) if value == 1
    ]
    records = [
        heap for heap, value in enumerate(expected) if value > max(expected[:heap], default=-1)
    ]
    assert game.list(400, records=True).tolist() == records
    assert game.stats(400).histogram == np.bincount(expected).tolist()


@pytest.mark.parametrize(
    ("last", "dtype"),
    [(255, "u1"), (256, "u2"), (65535, "u2"), (65536, "u4"), (2**32 - 1, "u4"), (2**32, "u8")],
)
def test_an_array_has_the_narrowest_type(last: int, dtype: str) -> None:
    first = max(last - 100_000, 0)
    values = Game("nim").values(last, min_heap=first)
    assert values.dtype == dtype and values.flags.writeable
    assert np.array_equal(values, np.arange(first, last + 1))


def test_coordinates_give_an_axis_each() -> None:
    game = Game(definition.WYTHOFF)
    expected = np.array([[definition.wythoff(a, b) for b in range(21)] for a in range(21)])
    assert game.coordinates == ("a", "b")
    assert np.array_equal(game.values(20), expected)
    assert np.array_equal(game.values(20, min_heap=5), expected[5:, 5:])
    assert np.array_equal(game.list(20, value=3), np.argwhere(expected == 3))
    assert game.value((7, 19)) == game.value(np.array([7, 19])) == expected[7, 19]
    assert game.stats(20).max_heap == divmod(int(expected.argmax()), 21)
    assert game.count(20, heaps=1).losing == (expected == 0).sum()


def test_axes_are_in_the_order_of_the_coordinates() -> None:
    values = Game("rule(x, y, z): (x-k, y, z) for k in 1..x; (x, y-1, z)").values(6)
    x, y, _ = np.indices((7, 7, 7))
    assert np.array_equal(values, x ^ y % 2)


def test_boxes_slices_and_conditions() -> None:
    game = Game("wythoff")
    expected = np.array([[definition.wythoff(a, b) for b in range(41)] for a in range(9)])
    assert np.array_equal(game.values((8, 40)), expected)
    assert np.array_equal(game.values((3, 40), min_heap=(1, 7)), expected[1:4, 7:])
    assert np.array_equal(game.outcomes(8, min_heap=(1, 4)), expected[1:, 4:9] > 0)
    row = pickle.loads(pickle.dumps(game.along("3, 2*n")))
    assert np.array_equal(row.values(20), expected[3, ::2])
    diagonals = [expected[a, total - a] for total in range(5) for a in range(total + 1)]
    assert game.antidiagonals().values(14).tolist() == diagonals
    losing = [[a, b] for a, b in np.argwhere(expected == 0).tolist() if a < b]
    assert game.list((8, 40), value=0, where="a < b").tolist() == losing
    assert game.stats((8, 40), where="a < b").zeros == len(losing)
    assert game.count((8, 40), heaps=1, where="a < b").losing == len(losing)
    game.write_table("w.txt", (1, 2), where="a < b")
    assert np.loadtxt("w.txt").tolist() == [[0, 1, 1], [0, 2, 2], [1, 2, 0]]


def test_a_coordinate_may_grow() -> None:
    game = Game("fibonacci-nim")
    losing = game.along("n+1, n").list(60, value=0) + 1
    assert losing.tolist() == [1, 2, 3, 5, 8, 13, 21, 34, 55]
    assert (game.value((13, 12)), game.values((13, 12))[13, 12]) == (0, 0)


def test_options_follow_the_definition() -> None:
    values, found = definition.values_of(definition.kayles, 9), Game("kayles").options(9)
    parts = {tuple(sorted(filter(None, parts))) for parts in definition.kayles(9)}
    expected = {left: definition.nim_sum(values[heap] for heap in left) for left in parts}
    assert {tuple(option.to): option.value for option in found.options} == expected
    assert (found.value, found.more_options) == (values[9], False)
    assert Game("kayles").options(9, moves=2).more_options
    assert Game("wythoff").options((0, 1)).options[0].to == [(0, 0)]


def test_a_list_is_a_subtraction_set() -> None:
    assert Game([4, 1, 3]) == Game({1, 3, 4}) == Game(np.array([1, 3, 4])) == Game("sub:1,3,4")
    values = Game(range(1, 128)).values(127, dtype="int8")
    assert values.dtype == np.int8 and values.tolist() == list(range(128))


def test_periods_do_not_depend_on_earlier_calls() -> None:
    game = Game("0.137")
    found = game.period(1000, exceptions=True)
    assert found and (found.status, found.preperiod, found.period) == ("proved", 52, 34)
    assert found.exceptions == [0, 14, 16, 17, 31, 34, 51]
    assert game.value(10**18) == game.value(52 + (10**18 - 52) % 34)
    assert game.period(20) is None


def test_an_observed_pattern_is_never_taken_for_a_proof() -> None:
    game = Game("0.[8!]")
    found = game.period(300)
    assert found and (found.status, found.proof, found.period) == ("observed", None, 4)
    assert not grundy.solve([(game, 10**18)], moves=0, guess=True).proved
    with pytest.raises(grundy.Error, match="guess=True"):
        grundy.solve([(game, 10**18)], moves=0, time=0.5)
    with pytest.raises(grundy.Error, match="only observed"):
        game.value(10**18)


@pytest.mark.parametrize("ordered", [False, True])
def test_counts_match_an_enumeration(ordered: bool) -> None:
    values = definition.values_of(definition.kayles, 15)[2:]
    sums = (
        itertools.product(values, repeat=3)
        if ordered
        else itertools.combinations_with_replacement(values, 3)
    )
    is_lost = [definition.nim_sum(parts) == 0 for parts in sums]
    count = Game("kayles").count(15, min_heap=2, heaps=3, ordered=ordered)
    assert (count.losing, count.winning) == (is_lost.count(True), is_lost.count(False))
    assert (
        Game("kayles").count(15, min_heap=2, heaps=3, ordered=ordered, modulus=17).losing
        == count.losing % 17
    )


def test_a_count_may_have_more_digits_than_python_parses() -> None:
    count = Game("nim").count(6, heaps=20_000, ordered=True)
    assert count.losing + count.winning == 7**20_000
    assert len(repr(count)) < 200


def test_a_comparison_is_true_when_equal() -> None:
    assert Game("0.07").compare(Game("0.137"), 10**15, shift=1)
    differs = Game("nim").compare("kayles", 100, min_heap=2)
    assert not differs and (differs.from_, differs.heap, differs.values) == (2, 4, [4, 1])


def test_winning_moves_are_those_of_the_definition() -> None:
    values = definition.values_of(definition.kayles, 30)
    for heaps in itertools.combinations([0, 5, 12, 17, 30], 3):
        solution = grundy.solve((("kayles", heap) for heap in heaps), moves=1000)
        total = definition.nim_sum(values[heap] for heap in heaps)
        expected = {
            (index, heap, tuple(sorted(filter(None, parts))))
            for index, heap in enumerate(heaps)
            for parts in definition.kayles(heap)
            if values[parts[0]] ^ values[parts[1]] == values[heap] ^ total
        }
        assert (solution.value, solution.winner) == (total, "first" if total else "second")
        assert {(move.index, move.from_, tuple(move.to)) for move in solution.moves} == expected


def test_empty_and_misere_sums() -> None:
    assert grundy.solve([]).winner == "second"
    assert grundy.solve([], misere=True).winner == "first"
    assert grundy.solve([("nim", 1)], misere=True).winner == "second"


def test_a_sweep_gives_each_period_in_order() -> None:
    rows = list(grundy.sweep(["0.??", Game("sub:2,5")], 1000))
    assert [row.index for row in rows] == list(range(65))
    for row in rows:
        found = Game(row.game).period(1000)
        assert (row.preperiod, row.period) == (
            (found.preperiod, found.period) if found else (None, None)
        )
    shard = grundy.sweep(["0.??", "sub:2,5"], 1000, shard="1/3")
    assert [row.game for row in shard] == [row.game for row in rows[1::3]]


def test_families_take_sizes_and_loops() -> None:
    assert len(list(grundy.sweep("subsets:1..7", size=3))) == math.comb(7, 3)
    rows = grundy.sweep(
        "sub:{a},{b}", loops=["a in 1..3", "b in a+1..4"], conditions="gcd(a, b) > 1"
    )
    assert [(row.game, row.variables) for row in rows] == [("sub:2,4", {"a": 2, "b": 4})]


def test_numpy_integers_serve_as_ints() -> None:
    game = Game("kayles")
    assert (
        game.values(
            np.uint8(255), min_heap=np.int16(0), threads=np.int64(1), memory=np.int64(2**30)
        ).size
        == 256
    )
    assert Game(definition.WYTHOFF).values(np.uint8(255)).shape == (256, 256)
    assert grundy.solve([(game, np.uint64(12))], moves=np.int8(1)).values == [4]


@pytest.mark.skipif("GRUNDY" not in os.environ, reason="GRUNDY must be the path of the command")
@pytest.mark.parametrize(
    ("line", "ask"),
    [
        ("stats 0.6 -n 5000", lambda: Game("0.6").stats(5000)),
        (
            "period 0.77 -n 1000 --outcomes --exceptions",
            lambda: Game("0.77").period(1000, outcomes=True, exceptions=True),
        ),
        ("compare 0.161 0.36 -n 1000", lambda: Game("0.161").compare("0.36", 1000)),
        (
            "solve kayles 12 7 + nim 5",
            lambda: grundy.solve([("kayles", 12), ("kayles", 7), ("nim", 5)]),
        ),
    ],
)
def test_attributes_are_the_commands_keys(line: str, ask: Callable[[], Any]) -> None:
    printed = subprocess.run(
        [os.environ["GRUNDY"], *line.split(), "--json"], capture_output=True
    ).stdout
    keys = dataclasses.asdict(
        ask(), dict_factory=lambda pairs: {name.rstrip("_"): value for name, value in pairs}
    )
    assert keys.pop("period_from", None) is None
    assert keys == json.loads(printed)


def test_a_slice_has_single_values() -> None:
    assert grundy.Game("wythoff").along("3, n").value(4) == 2


def test_a_series_with_its_own_index_is_refused() -> None:
    class Series:
        index = np.array([1, 2, 3])

        def __len__(self) -> int:
            return 3

        def __array__(self, *_: object, **__: object) -> "np.ndarray[Any, Any]":
            return np.array([1, 2, 3])

    series: Any = Series()
    with pytest.raises(grundy.Error, match="index of its own"):
        grundy.open(series)
