"""Commands for hints and messages, spelled so that they run when pasted into a terminal."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from explorer_core import tasks
from explorer_core.catalog import loading
from explorer_core.models.model import Model

_MODULES = {"seq2seq-explorer": "explorer_core", "pip": "pip"}


def _short(path: Path) -> str:
    """From the working folder, if it lies there."""
    path = path.absolute()
    return (
        os.path.join(".", path.relative_to(Path.cwd())) if Path.cwd() in path.parents else str(path)
    )


def _launch(program: str) -> list[str]:
    """``make run`` does not put its environment on the path."""
    ours = shutil.which(program, path=sysconfig.get_path("scripts"))
    if not ours:
        return [_short(Path(sys.executable)), "-m", _MODULES[program]]
    return [program if shutil.which(program) == ours else _short(Path(ours))]


def spelled(*arguments: str, program: str = "seq2seq-explorer") -> str:
    words = [*_launch(program), *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def to_evaluate(model: Model) -> str:
    """A host's own model goes by its folder: the command does not know its name in the picker."""
    folder = None if model.name in loading.BUNDLED else loading.listed().get(model.name)
    task = tasks.of(model)
    tests = ["--data", "DIR"] if task.needs_corpora else [] if task.bundled else ["--pairs", "FILE"]
    return spelled("evaluate", _short(folder) if folder else model.name, *tests)


def no_scores(model: Model) -> str:
    return f"No scores are stored yet. To measure them, run: {to_evaluate(model)}"
