#!/usr/bin/env python3
"""Follows the report's advice for the programs here, and prints what it gains as a Markdown table.

Each run is listed on standard error.
"""

import json
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from pages import Row, show
from sweeps import BENCH, SF95C, Result

SETS = {"fitted": ("workloads", "applications", "stencils"), "other": ("programs",)}
MACHINES = ("imagine", "ft64", "modern")
PROMISE = 1.1


def simulate(source: Path, machine: str, settings: list[str]) -> Result:
    command = [str(SF95C), str(source), "--machine", machine, "--simulate", "-q", "--json", "-"]
    result: Result = json.loads(subprocess.check_output(command + [f"--set={each}" for each in settings],
                                                        stdin=subprocess.DEVNULL))
    return result


def gain_by_advice(machine: str, source: Path) -> float | None:
    before = simulate(source, machine, [])
    advice = before["advice"]
    gain = float(before["seconds"] / simulate(source, machine, advice)["seconds"]) if advice else None
    print(machine, source.stem, before["cycles"], before["limit"], gain and f"{gain:.2f}", *advice,
          file=sys.stderr)
    return gain


def row_for(machine: str, sources: list[Path]) -> Row:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        gains = [each for each in pool.map(partial(gain_by_advice, machine), sources) if each]
    return [machine, str(len(sources)), str(len(gains)), str(sum(each >= PROMISE for each in gains)),
            f"{min(gains):.2f}", f"{statistics.median(gains):.2f}"]


def main() -> None:
    sources = {name: [source for folder in folders for source in sorted((BENCH / folder).glob("*.f95"))]
               for name, folders in SETS.items()}
    show([["Programs", "Machine", "Runs", "With advice", "Gain 10% or more", "Least speedup",
           "Median speedup"],
          *([name, *row_for(machine, own)] for name, own in sources.items() for machine in MACHINES)])


if __name__ == "__main__":
    main()
