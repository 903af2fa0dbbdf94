"""Pictures of values."""

import os
import pathlib
import tempfile
from collections.abc import Callable

from ._arguments import Path, absolute_path


class Picture:
    """What `plot` drew. It shows in a notebook."""

    def __init__(self, draw: Callable[[str], None]) -> None:
        self._draw = draw
        with tempfile.TemporaryDirectory() as folder:
            file = pathlib.Path(folder, "picture.png")
            draw(str(file))
            self._png = file.read_bytes()

    def save(self, path: Path) -> None:
        """Writes the picture to a .png file, or computes it again for an .svg file."""
        file = absolute_path(path)
        # The library decides which existing files may be replaced.
        if file.lower().endswith(".png") and not os.path.lexists(file):
            pathlib.Path(file).write_bytes(self._png)
        else:
            self._draw(file)

    def _repr_png_(self) -> bytes:
        return self._png

    def __repr__(self) -> str:
        return "<Picture: save(path) writes it as PNG or SVG>"
