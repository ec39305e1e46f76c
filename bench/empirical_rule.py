#!/usr/bin/env python3
"""Fits the two constants of the empirical strategy in strip_mining/formulas.cpp to sweeps of one-line loops.

The rule is strips = factor * length ^ power, where length is the loop's cycles over those of a strip that
does next to nothing. The best number of strips is the geometric mean of those within 1% of the least cycles.
"""

import itertools
import math
import statistics

from sweeps import MACHINES, sweep

LOOPS = ("x = y", "x = x + 2 * y", "x = sqrt(y)", "x = y / (1 + z)", "x = exp(y) + z")
SIZES = (2048, 8192, 32768)


def measure(machine: str, loop: str, size: int) -> tuple[float, float]:
    source = f"real, dimension({size}) :: x, y, z\n{loop}\nend"
    results = sweep(source, "strip-size", f"8:{size}:x2", "--machine", machine, "--set", "srf.size=4MiB")
    cycles = {size / each["strip"]["size"]: each["cycles"] for each in results if each["strip"]}
    least = min(cycles.values())
    best = statistics.geometric_mean(strips for strips in cycles if cycles[strips] <= 1.01 * least)
    return math.log(least / (cycles[max(cycles)] / max(cycles))), math.log(best)


def main() -> None:
    lengths, strips = zip(*itertools.starmap(measure, itertools.product(MACHINES, LOOPS, SIZES)))
    power, intercept = statistics.linear_regression(lengths, strips)
    print(f"factor {math.exp(intercept):.2f}, power {power:.2f}, from {len(lengths)} sweeps")


if __name__ == "__main__":
    main()
