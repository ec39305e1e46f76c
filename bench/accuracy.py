#!/usr/bin/env python3
"""The time model's error, and the default strip size against forced ones, on machines unlike the presets."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from sweeps import BENCH, Result, error, sweep

MACHINES = {
    "imagine": ["imagine"],
    "merrimac": ["merrimac"],
    "wide": ["imagine-500", "clusters.count=16", "memory.channels=2"],
    "small": ["imagine", "clusters.count=4", "srf.size=32KiB", "memory.address_generators=3"],
    "in-order": ["imagine", "memory.scheduler=in-order"],
    "short queues": ["imagine", "memory.queue_entries=4", "memory.reorder_entries=16"],
}
FORCED = "512,2048,8192"

Figures = dict[str, float]


def runs_of(source: Path, machine: list[str]) -> tuple[Result, list[Result]]:
    flags = ["-j", "1", *(word for each in machine[1:] for word in ("--set", each))]
    forced = sweep(source, "strip-size", FORCED, "--machine", machine[0], *flags)
    chosen = sweep(source, "machine", machine[0], *flags)[0]
    return chosen, [each for each in forced if each["status"] == "ok"]


def summary(figures: Figures, target: float) -> str:
    misses = sorted((name for name in figures if abs(figures[name]) > target), key=lambda x: -abs(figures[x]))
    listed = "".join(f"; {name} {figures[name]:+.0%}" for name in misses)
    return f"{len(figures) - len(misses)} of {len(figures)}{listed}"


def row(machine: list[str], sources: list[Path]) -> str:
    chosen_errors: Figures = {}
    forced_errors: Figures = {}
    regrets: Figures = {}
    with ThreadPoolExecutor(2) as pool:
        for source, (chosen, forced) in zip(sources, pool.map(lambda each: runs_of(each, machine), sources)):
            regrets[source.stem] = chosen["cycles"] / min(each["cycles"] for each in [chosen, *forced]) - 1
            errors = [error(each) for each in [chosen, *forced]]
            if errors[0] is not None:
                chosen_errors[source.stem] = errors[0]
                forced_errors[source.stem] = max((each or 0.0 for each in errors[1:]), key=abs)
    return " | ".join([summary(chosen_errors, 0.08), summary(forced_errors, 0.15), summary(regrets, 0.05)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", default="*", help="a pattern for the rows' names")
    parser.add_argument("--only", default="*", help="a pattern for the programs' names")
    arguments = parser.parse_args()
    sources = [each for folder in ("workloads", "programs")
               for each in sorted((BENCH / folder).glob(f"{arguments.only}.f95"))]
    print("| Machine | Error within 8% | At forced sizes, within 15% | Within 5% of the best size |")
    print("|---|---|---|---|")
    for name, machine in MACHINES.items():
        if fnmatch(name, arguments.machines):
            print(f"| {name} | {row(machine, sources)} |", flush=True)


if __name__ == "__main__":
    main()
