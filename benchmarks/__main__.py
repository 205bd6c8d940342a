"""Run the parts named on the command line, or all of them."""

import argparse
from importlib import import_module

import torch

from benchmarks import tables

PARTS = (
    *("traces", "pretrained", "probing", "sweeps", "pages"),
    *("arrival", "classroom", "bystander", "crowd", "voting", "memory", "leaving"),
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
parser.add_argument("--write", action="store_true", help="put the figures in docs/performance.md")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no part is called {unknown.pop()}")
torch.set_num_threads(1)  # as in the app
for part in options.parts or PARTS:
    print(f"\n== {part}", flush=True)
    tables.ROWS.clear()
    import_module(f"benchmarks.{part}").main()
    if options.write:
        tables.write(part)
