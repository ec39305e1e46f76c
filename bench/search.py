#!/usr/bin/env python3
"""Sweeps a grid of designs whole, and prints how near `sf95.search` comes from a fifth of the runs."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

from pages import Row, show
from sweeps import BENCH

sys.path.append(str(BENCH.parent / "python"))

import sf95  # noqa: E402

KEYS = {"srf.size": "32KiB:512KiB:x2", "clusters.count": "4,8,16", "clusters.adders": "1,2,3,4",
        "clusters.multipliers": "1,2,3", "memory.channels": "2,4,8", "memory.address_generators": "1,2"}
PROGRAMS = {"laplace": 128, "gemm": 96, "jacobi": 120}  # with their sizes
BUDGET = "area.total_mm2<=250"
SEEDS = 3


def row_for(name: str, folder: str) -> Row:
    """The searches take their results from the sweep's store."""
    source = BENCH.parent / "examples" / "routines" / f"{name}.f95"
    study: dict[str, Any] = {"param": {"n": PROGRAMS[name]}, "where": BUDGET,
                             "store": Path(folder, f"{name}.json")}
    times = sf95.sweep(source, KEYS, **study).seconds
    runs = len(times) // 5
    losses = [sf95.search(source, KEYS, designs=runs, seed=seed, **study).seconds.min() / times.min() - 1
              for seed in range(SEEDS)]
    return [name, str(len(times)), str(sum(times <= 1.03 * times.min())), str(runs),
            ", ".join(f"{each:.1%}" for each in losses)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", help="a folder in which to keep the sweeps, for the next time")
    kept = parser.parse_args().stores
    with tempfile.TemporaryDirectory() as folder:
        show([["Program", "Designs within the budget", "Within 3% of the best", "Runs", "Loss, by seed"],
              *(row_for(name, kept or folder) for name in PROGRAMS)])


if __name__ == "__main__":
    main()
