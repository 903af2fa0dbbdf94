"""Maturin's build backend, with the two commands added to its wheel.

Maturin packs a module or programs, and not both. As real programs they start without Python.
"""

import base64
import hashlib
import json
import os
import subprocess
import zipfile
from pathlib import Path
from typing import Any

import maturin  # type: ignore[import-untyped]
from maturin import (  # noqa: F401
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    name: str = maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    add_programs(Path(wheel_directory, name), build_programs())
    return name


def build_programs() -> list[Path]:
    cargo = [os.environ.get("CARGO", "cargo"), "build", "--release", "--package=grundy", "--bins"]
    built = subprocess.check_output([*cargo, "--message-format=json-render-diagnostics"])
    artifacts = map(json.loads, built.splitlines())
    return [Path(artifact["executable"]) for artifact in artifacts if artifact.get("executable")]


def add_programs(wheel: Path, programs: list[Path]) -> None:
    with zipfile.ZipFile(wheel) as old:
        files = [(entry, old.read(entry)) for entry in old.infolist()]
    [(record, lines)] = [file for file in files if file[0].filename.endswith(".dist-info/RECORD")]
    folder = record.filename.replace(".dist-info/RECORD", ".data/scripts")
    files.remove((record, lines))
    for program in programs:
        entry, content = zipfile.ZipInfo(f"{folder}/{program.name}"), program.read_bytes()
        # Installers take the executable bit from a Unix mode.
        entry.create_system, entry.external_attr = 3, 0o100755 << 16
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        lines = f"{entry.filename},sha256={digest},{len(content)}\n".encode() + lines
        files.append((entry, content))
    with zipfile.ZipFile(wheel, "w") as new:
        for entry, content in [*files, (record, lines)]:
            new.writestr(entry, content, zipfile.ZIP_DEFLATED)
