"""python -m ferry.torch SCRIPT [ARGUMENT...] runs a script within ferry.torch.simulate()."""

import argparse
import runpy
import sys
from pathlib import Path

from ferry.torch import simulate

parser = argparse.ArgumentParser(
    "python -m ferry.torch",
    description="Runs a script that uses CUDA through PyTorch on the CPU, under the checker.",
)
parser.add_argument("script", type=Path)
parser.add_argument("arguments", nargs=argparse.REMAINDER)
options = parser.parse_args()
if not options.script.is_file():
    parser.error(f"there is no file {options.script}")

sys.argv = [str(options.script), *options.arguments]
sys.path[0] = str(options.script.resolve().parent)
with simulate():
    runpy.run_path(sys.argv[0], run_name="__main__")
