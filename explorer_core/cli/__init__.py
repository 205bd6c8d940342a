"""``seq2seq-explorer``: results on stdout, progress on stderr, one line on bad input."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from explorer_core.cli import decode, evaluate, mark, serve, train
from explorer_core.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Let options stand before an optional TEXT, which argparse alone does not."""
        if self.get_default("run") is None or getattr(self, "_intermixing", False):
            return super().parse_known_args(args, namespace)
        self._intermixing = True
        return self.parse_known_intermixed_args(args, namespace)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # tokens hold characters that many locales lack
    parser = _Parser(prog="seq2seq-explorer", description="See inside encoder-decoder models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (serve, decode, evaluate, train, mark):
        module.register(commands)
    try:
        options = parser.parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"seq2seq-explorer: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
