#!/usr/bin/env python3
"""Prints a Markdown table of each program's cycles, and of the ratio to them with some passes off.

The programs are those of programs/. Other arguments go to sf95c.
"""

import argparse
import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BENCH = Path(__file__).resolve().parent
OFF = ("direct", "procedures", "coarse", "fine", "organise", "swizzle", "reuse")


def cycles(sf95c: Path, source: Path, flags: list[str]) -> int:
    command = [str(sf95c), str(source), "--simulate", "-q", "--json", "-", *flags]
    return int(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["cycles"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sf95c", type=Path, default=BENCH.parent / "build" / "sf95c")
    arguments, flags = parser.parse_known_args()

    def measure(source: Path) -> list[int]:
        return [cycles(arguments.sf95c, source, [*flags, "--disable", name]) for name in ("none", *OFF)]

    print("| Program | Cycles | " + " | ".join(f"`{name}`" for name in OFF) + " |")
    print("|---|" + "---:|" * (1 + len(OFF)))
    sources = sorted((BENCH / "programs").glob("*.f95"))
    gains = []
    with ThreadPoolExecutor(2) as pool:
        for source, (best, *others) in zip(sources, pool.map(measure, sources)):
            gains.append([each / best for each in others])
            ratios = " | ".join(f"{gain:.2f}" for gain in gains[-1])
            print(f"| {source.stem} | {best:,} | {ratios} |", flush=True)
    means = " | ".join(f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*gains))
    print(f"| **geometric mean** | | {means} |")


if __name__ == "__main__":
    main()
