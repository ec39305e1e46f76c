#!/usr/bin/env python3
"""Prints Markdown tables of the programs in irregular/: filters, the machine's options, and sorting.

The variants of a program must print the same. Other arguments go to sf95c.
"""

import argparse
import json
import subprocess
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ELEMENTS = 262_144
OPTIONS: list[list[str]] = [[], ["--set", "srf.indexed=true"], ["--set", "memory.scatter_add=true"]]
WORK = ["--measure", "work"]


def compare(command: list[str], source: str, common: list[str], variants: list[list[str]]) -> list[int]:
    """The cycles of each variant."""
    results = [json.loads(subprocess.check_output([*command, str(BENCH / "irregular" / source), *common,
                                                   *flags,
                                                   "--simulate", "-q", "--json", "-"])) for flags in variants]
    if len({each["output"] for each in results}) != 1:
        raise ValueError(f"the variants of {source} print different things")
    return [each["cycles"] for each in results]


def print_filters(command: list[str]) -> None:
    print("| Kept | Conditional streams | Count, scan and write | Ratio |\n|---:|---:|---:|---:|")
    for percent in (1, 10, 50, 90):
        plain, counting = compare(command, "filter.F95", [f"-DPERCENT={percent}", *WORK],
                                  [[], ["-DCOUNTING", "--disable", "conditional-streams"]])
        print(f"| {percent}% | {plain / ELEMENTS:.2f} | {counting / ELEMENTS:.2f} | {counting / plain:.2f} |")


def print_options(command: list[str]) -> None:
    print("| Program | Cycles | `srf.indexed` | `memory.scatter_add` |\n|---|---:|---:|---:|")
    kinds: dict[str, list[str]] = {"look up": [], "add to": ["-DADDING"]}
    rows = [(f"{kind} a table of {entries:,}", "indexed.F95", [f"-DENTRIES={entries}", *flags, *WORK])
            for kind, flags in kinds.items()
            for entries in (128, 2048, 8192, 131_072)]
    rows += [("spmv", "spmv.f95", []), ("tally", "tally.f95", []), ("sort", "sort.F95", WORK)]
    for name, source, flags in rows:
        plain, *others = compare(command, source, flags, OPTIONS)
        print(f"| {name} | {plain:,} | " + " | ".join(f"{plain / each:.2f}" for each in others) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sf95c", type=Path, default=BENCH.parent / "build" / "sf95c")
    arguments, flags = parser.parse_known_args()
    command = [str(arguments.sf95c), *flags]
    print_filters(command)
    print()
    print_options(command)
    library, host = compare(command, "sort.F95", WORK, [[], ["-DMERGE"]])
    print(f"\nA merge sort on the host takes {host:,} cycles, {host / library:.1f} times as many as `sort`.")


if __name__ == "__main__":
    main()
