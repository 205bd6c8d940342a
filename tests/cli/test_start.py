"""Before the command has done anything."""

import signal
import subprocess
import sys

import explorer_core as ex

PRESS_CTRL_C_AT_TORCH = """
import runpy, signal, sys

class Keyboard:
    def find_spec(self, name, *rest):
        if name == "torch":
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
sys.meta_path.insert(0, Keyboard())
runpy.run_module("explorer_core", run_name="__main__")
"""


def test_ctrl_c_while_pytorch_loads_prints_nothing():
    ended = subprocess.run([sys.executable, "-c", PRESS_CTRL_C_AT_TORCH], capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGINT, b"")


def test_every_public_name_is_there_on_first_use():
    assert [getattr(ex, name).__name__ for name in ex.__all__] == ex.__all__
    assert set(ex.__all__) <= set(dir(ex))
    assert not hasattr(ex, "absent")
