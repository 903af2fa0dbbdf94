"""Sprague-Grundy values of impartial games: fast tables, proved periods and winning moves.

>>> import grundy
>>> kayles = grundy.Game("0.77")
>>> kayles.values(6)
array([0, 1, 2, 3, 1, 4, 3], dtype=uint8)
>>> grundy.solve([(kayles, 12), ("nim", 5)]).winner
'first'
"""

from . import _help, _native
from ._arguments import Limits
from ._games import Game, Table, open, solve
from ._graph import Graph
from ._misere import Genus, Presentation, Quotient
from ._native import Error
from ._picture import Picture
from ._results import (
    Comparison,
    Count,
    Move,
    Option,
    Options,
    Period,
    Progress,
    RareHeaps,
    Solution,
    Stats,
    SweepRow,
)
from ._solver import Solver
from ._sweep import sweep

__version__ = _native.VERSION

__all__ = [
    "Comparison",
    "Count",
    "Error",
    "Game",
    "Genus",
    "Graph",
    "Limits",
    "Move",
    "Option",
    "Options",
    "Period",
    "Picture",
    "Presentation",
    "Progress",
    "Quotient",
    "RareHeaps",
    "Solution",
    "Solver",
    "Stats",
    "SweepRow",
    "Table",
    "open",
    "solve",
    "sweep",
]

_help.make_plain([Game, Graph, Picture, Quotient, Solver, Table, open, solve, sweep])
