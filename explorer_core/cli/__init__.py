"""``seq2seq-explorer``: results on stdout, progress on stderr, one line on bad input."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from explorer_core.errors import InputError
from explorer_core.imports import then_gc_freeze


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Let options stand before an optional TEXT, which argparse alone does not."""
        if self.get_default("run") is None or getattr(self, "_intermixing", False):
            return super().parse_known_args(args, namespace)
        self._intermixing = True
        return self.parse_known_intermixed_args(args, namespace)


@contextmanager
def _ctrl_c_ends_at_once() -> Iterator[None]:
    """Within an import, libraries swallow a KeyboardInterrupt or turn it into other errors."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def main(arguments: Sequence[str] | None = None) -> int:
    with _ctrl_c_ends_at_once(), then_gc_freeze():
        from explorer_core.cli import (
            align,
            decode,
            evaluate,
            inspect_model,
            lesson,
            mark,
            phrases,
            serve,
            train,
        )

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # tokens hold characters that many locales lack
    parser = _Parser(prog="seq2seq-explorer", description="See inside encoder-decoder models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (serve, decode, inspect_model, align, evaluate, train, phrases, lesson, mark):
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
