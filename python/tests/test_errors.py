"""Bad input raises `grundy.Error`, with its cause."""

from collections.abc import Callable
from types import MappingProxyType
from typing import Any

import numpy as np
import pytest

import definition
import grundy

# These let wrong types past the type checker.
untyped: Any = grundy
kayles: Any = grundy.Game("kayles")
wythoff: Any = grundy.Game(definition.WYTHOFF)


class UndirectedEdges(frozenset[object]):
    """Like the edges of a networkx Graph."""

    def __contains__(self, edge: object) -> bool:
        return isinstance(edge, tuple) and any(listed in (edge, edge[::-1]) for listed in self)


REFUSALS: list[tuple[Callable[[], object], str]] = [
    (lambda: untyped.Game("kales"), "kayles"),
    (lambda: untyped.Game(0.77), "must be a string"),
    (lambda: untyped.Game("\ud800"), "Unicode"),
    (lambda: untyped.Game("sub:@-"), "standard input"),
    (lambda: untyped.Game("rule: n").values(5), "heap 1"),
    (lambda: kayles.values(), "give max_heap"),
    (lambda: kayles.values(-1), "max_heap must be from 0"),
    (lambda: kayles.values(2**63), r"2\*\*63 - 1"),
    (lambda: kayles.values(10**5000), "max_heap"),
    (lambda: kayles.values(1e6), "must be an integer"),
    (lambda: kayles.values(5, min_heap=6), "lower min_heap"),
    (lambda: kayles.values(2**63 - 1), "memory"),
    (lambda: untyped.Game("0.007").values(10**8, memory="64M"), "raise memory="),
    (lambda: untyped.Game("nim").values(10**7, memory="64M"), "raise memory="),
    (lambda: wythoff.values(2**40), "memory"),
    (lambda: kayles.values(5, threads=0), "threads"),
    (lambda: kayles.values(5, thread=1), "no keyword argument 'thread'"),
    (lambda: kayles.values(5, memory="lots"), "256M"),
    (lambda: kayles.values(5, memory=256), "memory must be from"),
    (lambda: kayles.values(5, progress=True), "a function"),
    (lambda: kayles.value((1, 2)), "played on heaps"),
    (lambda: kayles.value(()), "coordinates"),
    (lambda: wythoff.value(3), "a,b"),
    (lambda: wythoff.value({1, 2}), "integer"),
    (lambda: wythoff.period(5), "coordinates"),
    (lambda: wythoff.compare(wythoff, 5), "coordinates"),
    (lambda: kayles.period(time=-1), "0 seconds or more"),
    (lambda: kayles.period(time=float("nan")), "0 seconds or more"),
    (lambda: kayles.period(time="10s"), "number of seconds"),
    (lambda: kayles.period(outcomes="no"), "True or False"),
    (lambda: kayles.list(5), "give one of"),
    (lambda: kayles.list(5, value=0, rare=True), "give one of"),
    (lambda: kayles.count(5, heaps=2, modulus=0), "modulus"),
    (lambda: kayles.compare({0, 1}, 1), "a Game"),
    (lambda: kayles.compare([0, -1]), "a value must be from 0"),
    (lambda: kayles.compare(np.array([0, -1])), "item 1 is negative"),
    (lambda: kayles.compare(np.array([0, 0.5])), "whole number"),
    (lambda: kayles.compare(np.zeros((2, 2), int)), "one axis"),
    (lambda: kayles.compare(np.ma.array([0, 1], mask=[False, True])), "masked"),
    (lambda: untyped.open([]), "some values"),
    (lambda: untyped.open([0, 1], column="value"), "no effect"),
    (lambda: untyped.open([0, 1]).quotient(), "rules of a game"),
    (lambda: untyped.open([0, 1]).values(misere=True), "rules of a game"),
    (lambda: untyped.Game([]), "needs a move"),
    (lambda: untyped.Game([0, 1]), "a move must be from 1"),
    (lambda: untyped.Game(b"0.77"), "must be a string"),
    (lambda: untyped.Game("nim").values(128, dtype="int8"), "128 does not fit"),
    (lambda: untyped.Game("nim").values(2049, dtype="float16"), "2049 does not fit"),
    (lambda: kayles.values(10**6, dtype="int64", memory="16M"), "raise memory="),
    (lambda: kayles.values(5, dtype=bool), "dtype must be"),
    (lambda: kayles.values((3, 4)), "one number"),
    (lambda: wythoff.values((3, 4, 5)), "each of the 2"),
    (lambda: wythoff.values((3, 4), min_heap=(0, 5)), "lower min_heap"),
    (lambda: wythoff.values(min_heap=(0, 5)), "give max_heap"),
    (lambda: wythoff.list(5, value=0, where="a < c"), r"\bc\b"),
    (lambda: wythoff.genus(5), "coordinates"),
    (lambda: wythoff.along("3, n").options(5), "needs moves"),
    (lambda: kayles.along("3, n"), "has heaps"),
    (lambda: kayles.outcomes(), "give max_heap"),
    (lambda: kayles.outcomes(10**18), "raise memory="),
    (lambda: kayles.plot(9).save("k.jpg"), "FILE.png"),
    (lambda: untyped.sweep("0.?", executor=4), "Executor"),
    (lambda: untyped.Solver(lambda n: [[[n]]]).value(1), "hashable"),
    (lambda: kayles.write_table("k", 5, format="png"), "format must be"),
    (lambda: kayles.write_table(5, "k"), "path"),
    (lambda: untyped.open(""), "names no file"),
    (lambda: untyped.solve(("nim", 5)), "a pair"),
    (lambda: untyped.solve([(5, "nim")]), "a pair"),
    (lambda: untyped.sweep("0.?z"), "z"),
    (lambda: untyped.sweep("0.?", shard="2/2"), "shard"),
    (lambda: untyped.Graph(["ab"]), "a pair"),
    (lambda: untyped.Graph([(1, 2, 3)]), "a pair"),
    (lambda: untyped.Graph({(0, 1): [(0, 0)]}), "not a dict"),
    (lambda: untyped.Graph(MappingProxyType({(0, 1): [(0, 0)]})), "dict of options"),
    (lambda: untyped.Graph({"a": ["b", "c"], "b": ["c"], "c": []}.items()), "dict of options"),
    (lambda: untyped.Graph(UndirectedEdges({(1, 2), (2, 3)})), "must be directed"),
    (lambda: untyped.Graph([([1], 2)]), "hashable"),
    (lambda: untyped.Graph([(1, 2)]).value(3), "no position 3"),
    (lambda: untyped.Graph([("a", "b")]).solve("ab"), "a list"),
    (lambda: untyped.Solver(3), "a function"),
    (lambda: untyped.Solver(lambda n: None).value(1), "result of options"),
    (lambda: untyped.Solver(lambda n: [(0, 0)]).value((1, 0)), "a list of the parts"),
]


@pytest.mark.parametrize(("call", "cause"), REFUSALS)
def test_a_refusal_names_its_cause(call: Callable[[], object], cause: str) -> None:
    with pytest.raises(grundy.Error, match=cause) as refusal:
        call()
    assert isinstance(refusal.value, ValueError)
