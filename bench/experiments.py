#!/usr/bin/env python3
"""Measures the four experiments of docs/experiments.md, and prints Markdown tables."""

import statistics
from collections.abc import Iterator

from pages import Row, show
from sweeps import BENCH, MACHINES, error, sweep

WORKLOADS = sorted((BENCH / "workloads").glob("*.f95"))
SIZES = "256:16384:x2,768:12288:x2"
STRATEGIES = ("model", "empirical", "long-stream", "optimal")

# Each is one statement on n x n grids.
LOOPS = {"triad": "c = a + 2 * b",
         "root": "c = sqrt(a) / (1 + b)",
         "stencil": "c(2:n-1,2:n-1) = a(:n-2,2:n-1) + a(3:,2:n-1) + a(2:n-1,:n-2) + a(2:n-1,3:)",
         "transposition": "c = transpose(a)"}

# The kind of reuse, and a program that needs it.
REUSE = {"Long-stream": "workloads/swim", "Sliding window": "programs/frames",
         "Part of an array": "workloads/jacobi", "Across time steps": "programs/plate",
         "Overlapping streams": "programs/trimmed"}


def gains() -> Iterator[Row]:
    families = ("direct", "procedures", "coarse", "fine", "organise", "swizzle", "reuse")
    yield ["Machine", "Program", "Cycles", *(f"`{name}`" for name in families)]
    for machine in MACHINES:
        ratios = []
        for source in WORKLOADS:
            best, *others = sweep(source, "disable", ",".join(["none", *families]), "--machine", machine)
            ratios.append([each["cycles"] / best["cycles"] for each in others])
            yield [machine, source.stem, f"{best['cycles']:,}", *(f"{ratio:.2f}" for ratio in ratios[-1])]
        means = (f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*ratios))
        yield [machine, "**geometric mean**", "", *means]


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:+.1%}"


def one_generator() -> Iterator[Row]:
    yield ["Machine", "Program", "Strip", "Cycles", "Error", "Worst error in the sweep", "Over its best"]
    for machine in MACHINES:
        flags = ("--machine", machine, "--set", "memory.address_generators=1")
        for source in WORKLOADS:
            chosen = sweep(source, "strip-strategy", "model", *flags)[0]
            forced = sweep(source, "strip-size", "512:8192:x2", *flags)
            worst = max((error(each) for each in forced), key=lambda each: abs(each or 0))
            over = chosen["cycles"] / min(each["cycles"] for each in forced) - 1
            yield [machine, source.stem, str(chosen["strip"]["size"]), f"{chosen['cycles']:,}",
                   share(error(chosen)), share(worst), share(over)]


def strategies() -> Iterator[Row]:
    yield ["Machine", "Loop", "n", "Best cycles", *(f"`{name}`" for name in STRATEGIES)]
    for machine in MACHINES:
        for n in (70, 600):
            for name, loop in LOOPS.items():
                source = f"parameter (n = {n})\nreal, dimension(n,n) :: a, b, c\n{loop}\nend"
                forced = sweep(source, "strip-size", SIZES, "--machine", machine)
                best = min(each["cycles"] for each in forced)
                chosen = sweep(source, "strip-strategy", ",".join(STRATEGIES), "--machine", machine)
                over = (share(each["cycles"] / best - 1) for each in chosen)
                yield [machine, name, str(n), f"{best:,}", *over]


def reuse() -> Iterator[Row]:
    yield ["Machine", "Kind", "Program", "Words with whole streams", "Words with all", "Saved", "Speed-up"]
    for machine in MACHINES:
        for kind, name in REUSE.items():
            whole, every = sweep(BENCH / f"{name}.f95", "disable", "long-stream-reuse+partial-reuse,none",
                                 "--machine", machine, "--disable", "fusion+time-tiling")
            before, after = whole["words"]["memory"], every["words"]["memory"]
            yield [machine, kind, name.partition("/")[2], f"{before:,}", f"{after:,}",
                   f"{1 - after / before:.0%}", f"{whole['cycles'] / every['cycles']:.2f}"]


if __name__ == "__main__":
    show(gains(), one_generator(), strategies(), reuse())
