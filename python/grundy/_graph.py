"""Games given as lists of moves."""

import hashlib
import json
import os
import unicodedata
from array import array
from collections.abc import Hashable, ItemsView, Iterable, Mapping, Set
from typing import Any, Generic, SupportsIndex, TypeVar, Unpack

import numpy as np

from . import _native
from ._arguments import (
    Limits,
    Path,
    WrongType,
    absolute_path,
    checked,
    flag,
    integer,
    is_row,
    items,
    shown,
    text,
)
from ._native import Error
from ._numbering import Numbering
from ._results import Solution, of_positions, solution_from

P = TypeVar("P", bound=Hashable)

# Messages show no more of a name.
LONGEST_NAME = 60


class Graph(Generic[P]):
    """A finite impartial game, from its moves. Positions are any hashable objects.

    An edge `(a, b)` is a move from a to b. With a list, as in `(a, [b, c])`, the move leaves the
    sum of those parts. `positions` adds those that no edge touches. A cycle is an error that shows
    it.
    """

    def __init__(
        self,
        edges: Iterable[tuple[P, P | list[P]]],
        *,
        positions: Iterable[P] = (),
        **limits: Unpack[Limits],
    ) -> None:
        checked(limits)
        self._numbering: Numbering[P] = Numbering()
        for position in items(positions, "positions"):
            self._numbering.add(position)
        self._moves = numbered_moves(edges, self._numbering)
        self._build(limits)

    def _build(self, limits: Limits) -> None:
        self._names = [
            name_of(position, number) for number, position in enumerate(self._numbering.positions)
        ]
        if len(set(self._names)) < len(self._names):
            self._names = [f"#{number} {name}" for number, name in enumerate(self._names)]
        self._positions = dict(zip(self._names, self._numbering.positions, strict=True))
        self._native = _native.Graph.build(
            self._names, np.array(self._moves, dtype=np.uint32), checked(limits)
        )

    @staticmethod
    def read(
        path: Path, *, header: bool | None = None, adjacency: bool = False, **limits: Unpack[Limits]
    ) -> "Graph[str]":
        """Reads any file that `grundy graph` does. Its positions are strings.

        A pickled graph reads its file again, and refuses one that has changed.

        `header` says whether the first line is one. With `adjacency`, a line is a position and then
        all its options.
        """
        has_header = None if header is None else flag(header, "header")
        return GraphFile(absolute_path(path), has_header, flag(adjacency, "adjacency"), **limits)

    def values(self) -> dict[P, int]:
        """The Grundy value of every position, in order of first appearance."""
        positions = map(self._position_named, self._native.names())
        return dict(zip(positions, self._native.values().tolist(), strict=True))

    def value(self, position: P) -> int:
        """The Grundy value of one position."""
        value = self._native.value(self._name_of(position))
        if value is None:
            raise unknown(position)
        return value

    def solve(self, positions: Iterable[P], *, moves: SupportsIndex = 10) -> Solution[P]:
        """Who wins the sum of `positions`, with up to this many winning `moves`."""
        terms = list(items(positions, "positions"))
        keys = json.loads(self._native.solve([*map(self._name_of, terms)], integer(moves, "moves")))
        return of_positions(solution_from(keys, self._position_named), terms)

    def _name_of(self, position: P) -> str:
        number = self._numbering.find(position)
        if number is None:
            raise unknown(position)
        return self._names[number]

    def _position_named(self, name: str) -> P:
        return self._positions[name]

    def __repr__(self) -> str:
        return f"<Graph of {len(self._native.values())} positions>"

    def __getstate__(self) -> tuple[list[P], "array[int]"]:
        return self._numbering.positions, self._moves

    def __setstate__(self, state: tuple[list[P], "array[int]"]) -> None:
        positions, self._moves = state
        self._numbering = Numbering()
        for position in positions:
            self._numbering.add(position)
        self._build({})


class GraphFile(Graph[str]):
    """A graph whose positions are their own names, so that Python holds none of them."""

    def __init__(
        self, path: str, header: bool | None, adjacency: bool, **limits: Unpack[Limits]
    ) -> None:
        self._reading = (path, header, adjacency)
        self._native = _native.Graph.read(path, header, adjacency, checked(limits))
        self._digest = digest_of(path)

    def _name_of(self, position: str) -> str:
        return text(position, "a position from a file")

    def _position_named(self, name: str) -> str:
        return name

    def __reduce__(self) -> tuple[object, ...]:
        return read_again, (self._digest, *self._reading)


def digest_of(path: str) -> str | None:
    """None for a pipe, which can be read only once."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_again(digest: str | None, path: str, header: bool | None, adjacency: bool) -> GraphFile:
    graph = GraphFile(path, header, adjacency)
    if digest is None or graph._digest != digest:
        raise OSError(f"{path} no longer holds the moves that it had when this graph was read")
    return graph


def check_is_edges(edges: object) -> None:
    """Refuses what would be read without an error, but as another game."""
    refusal = f"edges must be pairs, and not a {type(edges).__name__}"
    # A graph and a mapping iterate over positions, and one that is a pair would pass for an edge.
    if hasattr(edges, "edges"):
        raise WrongType(f"{refusal}; give its edges, as in graph.edges")
    # The edges of networkx are a mapping too, and also a set.
    is_mapping = isinstance(edges, Mapping) and not isinstance(edges, Set)
    # In a mapping's items, each list of options would pass for one move to their sum.
    if is_mapping or isinstance(edges, ItemsView):
        raise WrongType(
            f"{refusal}; from a dict of options, give [(a, b) for a in options for b in options[a]]"
        )
    # The edges of an undirected graph are listed one way round, and contain both.
    first = next(iter(edges), None) if isinstance(edges, Set) else None
    if (
        isinstance(edges, Set)
        and isinstance(first, tuple)
        and len(first) == 2
        and first[::-1] in edges
    ):
        raise Error(
            f"the edge {shown(first)} leads both ways, which is a cycle; a graph must be directed"
        )


def numbered_moves(edges: Iterable[Any], numbering: Numbering[P]) -> "array[int]":
    """For each move its position, the count of its parts, and those parts."""
    check_is_edges(edges)
    moves = array("I")
    for edge in items(edges, "edges"):
        if not is_row(edge) or len(edge) != 2:
            raise WrongType.of(edge, "an edge", "a pair like (a, b) or (a, [b, c])")
        source, target = edge.tolist() if isinstance(edge, np.ndarray) else edge
        if isinstance(target, list):
            moves.extend((numbering.add(source), len(target), *map(numbering.add, target)))
        else:
            moves.extend((numbering.add(source), 1, numbering.add(target)))
    return moves


def name_of(position: object, number: int) -> str:
    """What a message calls a position. It is normalised, as the library joins two spellings."""
    try:
        name = repr(position)[:LONGEST_NAME]
    except ValueError:
        # Python refuses to print an int of thousands of digits.
        return f"#{number}"
    return (
        name
        if name.isascii()
        else unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    )


def unknown(position: object) -> Error:
    return Error(f"the graph has no position {shown(position)}")
