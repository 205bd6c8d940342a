"""Run the parts named on the command line, or all of them."""

import argparse
from importlib import import_module

import torch

PARTS = ("traces", "pretrained", "sweeps", "pages", "arrival", "effort", "classroom", "bystander")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
asked = parser.parse_args().parts or PARTS
if unknown := set(asked) - set(PARTS):
    parser.error(f"no part is called {unknown.pop()}")
torch.set_num_threads(1)  # as in the app
for part in asked:
    print(f"\n== {part}", flush=True)
    import_module(f"benchmarks.{part}").main()
