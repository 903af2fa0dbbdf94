"""The readers of other programs' formats, held against those programs."""

import functools
import random
from pathlib import Path

import numpy as np
import pygraphviz  # type: ignore[import-untyped]
import pytest

import grundy

NAMES = [
    "a",
    "b_1",
    "Été",
    "7",
    "-1.5",
    ".5",
    '"x y"',
    r'"say \"no\""',
    r'"back\\"',
    '"node"',
    '"a" + "b"',
    '"a\\\nb"',
]
GAPS = [" ", " ", "\n", "\t", " /* a -> b */ ", " // } \n", "\n# 12\n"]
ATTRIBUTES = [
    "",
    "",
    "[]",
    '[label="a -> b]", color=red; w=1,h=2]',
    '[label="x" + "y"][tooltip=<<b>}</b>>]',
]


def random_dot(rng: random.Random) -> str:
    """A graph that draws on every rule of the grammar."""

    def spaced(*tokens: str) -> str:
        return "".join(token + rng.choice(GAPS) for token in tokens)

    def endpoint(depth: int) -> str:
        if depth < 3 and rng.random() < 0.3:
            return spaced(
                rng.choice(["", "subgraph", "subgraph s", 'SubGraph "s"', "subgraph t"]),
                body(depth + 1),
            )
        name = rng.choice(NAMES) if rng.random() < 0.3 else f"n{rng.randrange(60)}"
        return spaced(name, rng.choice(["", "", "", ":p", ":p:ne", f", n{rng.randrange(60)}"]))

    def statement(depth: int) -> str:
        if rng.random() < 0.15:
            return rng.choice(["rankdir=LR", "NODE [shape=box]", 'edge [color="red"]', "graph []"])
        ends = [endpoint(depth) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
        return spaced("->".join(ends), rng.choice(ATTRIBUTES))

    def body(depth: int) -> str:
        count = rng.randrange(3) if depth else rng.randrange(2, 7)
        return spaced(
            "{", *(spaced(statement(depth), rng.choice(["", ";"])) for _ in range(count)), "}"
        )

    return spaced(
        rng.choice(["", "strict"]), "digraph", rng.choice(["", "G", '"my game"']), body(0)
    )


def values_by_definition(graph: pygraphviz.AGraph) -> dict[str, int] | None:
    """None if the graph has a cycle."""

    @functools.cache
    def value(position: str) -> int:
        options = {value(str(option)) for option in graph.successors(position)}
        return min(set(range(len(options) + 1)) - options)

    try:
        return {str(position): value(str(position)) for position in graph.nodes()}
    except RecursionError:
        return None


def test_a_graph_is_read_as_graphviz_reads_it() -> None:
    rng = random.Random(1)
    compared = 0
    for _ in range(600):
        text = random_dot(rng)
        Path("g.dot").write_text(text, encoding="utf-8")
        expected = values_by_definition(pygraphviz.AGraph(string=text))
        if expected:
            assert grundy.Graph.read("g.dot").values() == expected, text
            compared += 1
        else:
            with pytest.raises(ValueError, match=r"cycle|no position"):
                grundy.Graph.read("g.dot")
    assert compared > 200


@pytest.mark.parametrize("kind", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_an_array_is_read_as_numpy_reads_it(
    kind: str, order: str, version: tuple[int, int]
) -> None:
    dtype = np.dtype(order + kind)
    most = 2 ** np.finfo(dtype).nmant if dtype.kind == "f" else np.iinfo(dtype).max
    rng = random.Random(1)
    array = np.array([0, most] + [rng.randint(0, most) for _ in range(50)], dtype=dtype)
    with open("v.npy", "wb") as file:
        np.lib.format.write_array(file, array, version=version)
    assert grundy.open("v.npy").values().tolist() == np.load("v.npy").tolist()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((2, 2), int), "one axis"),
        (np.array(3), "one axis"),
        (np.array([0, -1]), "negative"),
        (np.array([0.5]), "whole"),
        (np.array([np.nan]), "whole"),
        (np.array([2**24], "f4"), "whole"),
        (np.array([True]), "integers"),
        (np.array([1], "m8[s]"), "integers"),
        (np.zeros(2, [("heap", "i4"), ("value", "i4")]), "integers"),
        (np.array([1], object), "integers"),
    ],
)
def test_other_arrays_are_refused(array: np.ndarray, cause: str) -> None:
    np.save("v.npy", array)
    with pytest.raises(ValueError, match=cause):
        grundy.open("v.npy")
