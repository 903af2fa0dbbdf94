"""The examples run, and print what they show."""

import doctest
import pydoc
import re
import runpy
import tomllib
from pathlib import Path
from types import ModuleType

import matplotlib
import matplotlib.pyplot as plt
import pytest

import grundy

PROJECT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/python.md"])
def test_a_page(page: str) -> None:
    blocks = re.findall(
        r"```pycon\n(.*?)```", (PROJECT / page).read_text(encoding="utf-8"), re.DOTALL
    )
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    "module", [grundy, grundy._games, grundy._solver, grundy._source, grundy._sweep]
)
def test_docstrings(module: ModuleType) -> None:
    outcome = doctest.testmod(module, extraglobs={"grundy": grundy}, optionflags=doctest.ELLIPSIS)
    assert outcome.attempted and not outcome.failed


@pytest.mark.filterwarnings("ignore:.*non-interactive:UserWarning")
def test_the_plot() -> None:
    matplotlib.use("agg")
    cells = runpy.run_path(str(PROJECT / "examples/plot_values.py"))
    cells["figure"].savefig("plot.png")
    plt.close()
    assert [len(line.get_xdata()) for line in cells["left"].lines] == [30_001, 1584]


def test_the_version_is_the_crates() -> None:
    assert (
        grundy.__version__
        == tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]["version"]
    )


@pytest.mark.parametrize("call", [grundy.Game("nim").values, grundy.Graph.read, grundy.sweep])
def test_help_has_a_plain_signature(call: object) -> None:
    text = pydoc.render_doc(call, renderer=pydoc.plaintext)  # type: ignore[attr-defined]
    assert "threads=None, memory=None, progress=None)" in text and "SupportsIndex" not in text
