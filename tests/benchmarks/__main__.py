"""Run benchmarks by name, or all of them, and print the rows of docs/performance.md."""

import argparse
import importlib
import os
import pkgutil
import sys
from pathlib import Path

import django

from tests.benchmarks.measuring import BENCHMARKS

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name != "__main__":
        importlib.import_module(f"tests.benchmarks.{module.name}")

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
parser.add_argument("--rounds", type=int, default=21, help="turns that ours and the baseline take")
parser.add_argument("--mathlib", type=Path, metavar="DIR", help="a built Mathlib checkout, to measure with its imports")
parser.add_argument("--repl", type=Path, metavar="PROGRAM", help="the Lean REPL, built for the starter Lean")
options = parser.parse_args()
if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {', '.join(unknown)}: choose from {', '.join(BENCHMARKS)}")

sys.stdout.write("| what | ours | baseline | ratio | target |\n|---|---|---|---|---|\n")
for name in options.names or BENCHMARKS:
    for figure in BENCHMARKS[name](options):
        sys.stdout.write(f"{figure}\n")
        sys.stdout.flush()
