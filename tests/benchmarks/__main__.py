"""Run benchmarks by name, or all of them, and print the rows of docs/performance.md."""

import argparse
import importlib
import logging
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

import django

from tests.benchmarks.measuring import BENCHMARKS

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help="as in docs/performance.md")
parser.add_argument("--rounds", type=int, default=21, help="turns that ours and the baseline take")
parser.add_argument("--mathlib", type=Path, metavar="DIR", help="a built Mathlib checkout, to measure with its imports")
parser.add_argument("--export", type=Path, metavar="DIR", help="a part of the formalpedia export, for real_proofs")
parser.add_argument("--repl", type=Path, metavar="PROGRAM", help="the Lean REPL, built for the starter Lean")
parser.add_argument("--project", type=Path, metavar="DIR", help="a Lake project that builds with the starter Lean")
parser.add_argument("--seed", type=int, default=1, help="chooses the proofs of pushing and round_trip")
parser.add_argument("--keep", type=Path, metavar="DIR", help="a folder in which the large library stays for later runs")
options = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="prove2me-bench-") as home:
    for name in [name for name in os.environ if name.startswith("PROVE2ME_") or name in {"DATABASE_URL", "REDIS_URL"}]:
        del os.environ[name]
    os.environ |= {"DJANGO_SETTINGS_MODULE": "prove2me.settings", "PROVE2ME_HOME": str(options.keep or home)}
    os.environ["PROVE2ME_STARTER_LEAN"] = "4.33.0"
    os.environ["PROVE2ME_WEB_PROCESSES"] = "1"
    os.environ |= {
        f"PROVE2ME_RATE_{name}": "1000000/1"
        for name in ("REQUESTS_PER_CLIENT", "REQUESTS_PER_ACCOUNT", "WRITES_PER_ACCOUNT")
    }
    django.setup()
    logging.getLogger("theorems").setLevel(logging.WARNING)
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith(("__", "test_")):
            importlib.import_module(f"tests.benchmarks.{module.name}")
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(unknown)}: choose from {', '.join(BENCHMARKS)}")

    sys.stdout.write("| what | ours | baseline | ratio | target |\n|---|---|---|---|---|\n")
    for name in options.names or BENCHMARKS:
        for figure in BENCHMARKS[name](options):
            sys.stdout.write(f"{figure}\n")
            sys.stdout.flush()
