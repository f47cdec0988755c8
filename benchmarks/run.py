"""Run every benchmark, or those named, and print the figures that book/speed.md reports."""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import fitting
import grading
import pedigrees
import practice
import rare_variants

BENCHMARKS = {
    "pedigrees": pedigrees.run,
    "fitting": fitting.run,
    "rare_variants": rare_variants.run,
    "practice": practice.run,
    "grading": grading.run,
}

if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}")
        with TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))
