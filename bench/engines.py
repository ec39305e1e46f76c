#!/usr/bin/env python3
"""Times the two engines on the five workloads, and prints a Markdown table.

The engines take turns in one run, so their ratio means something on any computer. A workload on which their
results differ ends the run.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
ENGINES = ("reference", "fast")


def simulate(sf95c: Path, source: Path, engine: str) -> tuple[float, dict[str, Any]]:
    """The seconds spent simulating, and the part of the result that both engines must share."""
    command = [str(sf95c), str(source), "--simulate", "-q", "--json", "-", "--engine", engine]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    del result["options"]
    return result.pop("simulation")["wall_seconds"], result


def compare(sf95c: Path, source: Path, repeats: int) -> tuple[int, float, float]:
    """The cycles, and the median seconds of the reference engine and of the fast one."""
    runs = [simulate(sf95c, source, engine) for _ in range(repeats) for engine in ENGINES]
    first = runs[0][1]
    if any(result != first for _, result in runs):
        sys.exit(f"{source.name}: the engines' results differ")
    seconds = [each for each, _ in runs]
    return first["cycles"], statistics.median(seconds[0::2]), statistics.median(seconds[1::2])


def print_against(sf95c: Path, other: Path, repeats: int) -> None:
    """The fast engine's time in this build, over that in the other."""
    sources = [*sorted((BENCH / "applications").glob("*.f95")), *sorted((BENCH / "irregular").glob("*.f95"))]
    print("| Program | Time, as a ratio |\n|---|---:|")
    ratios = []
    for source in sources:
        seconds = [simulate(build, source, "fast")[0] for _ in range(repeats) for build in (sf95c, other)]
        ratios.append(statistics.median(seconds[0::2]) / statistics.median(seconds[1::2]))
        print(f"| {source.stem} | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | {statistics.geometric_mean(ratios):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sf95c", type=Path, default=BENCH.parent / "build" / "sf95c")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each engine on each workload")
    parser.add_argument("--against", type=Path, help="another build, whose fast engine to compare with")
    arguments = parser.parse_args()
    if arguments.against:
        print_against(arguments.sf95c, arguments.against, arguments.repeats)
        return

    print("| Workload | Cycles | Reference, M cycles/s | Fast, M cycles/s | Ratio |")
    print("|---|---:|---:|---:|---:|")
    ratios = []
    for source in sorted((BENCH / "workloads").glob("*.f95")):
        cycles, reference, fast = compare(arguments.sf95c, source, arguments.repeats)
        ratios.append(reference / fast)
        print(f"| {source.stem} | {cycles:,} | {cycles / reference / 1e6:.1f} | {cycles / fast / 1e6:.1f} "
              f"| {ratios[-1]:.1f} |", flush=True)
    print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.1f} |")


if __name__ == "__main__":
    main()
