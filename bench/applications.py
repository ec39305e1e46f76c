#!/usr/bin/env python3
"""Measures the programs of applications/, and prints a Markdown table."""

import statistics
from collections.abc import Iterator

from pages import Row, show
from sweeps import BENCH, Result, sweep


def share_of_peak(result: Result) -> float:
    clusters = result["machine"]["clusters"]
    units = clusters["adders"] + clusters["multipliers"] * (2 if clusters["multiply_add"] else 1)
    return float(result["flops"]["source"] / (result["cycles"] * clusters["count"] * units))


def applications() -> Iterator[Row]:
    yield ["Program", "Cycles", "Share of peak", "Streamed", "Limit", "Gain over `--host-only`"]
    shares, gains = [], []
    for source in sorted((BENCH / "applications").glob("*.f95")):
        best, host = sweep(source, "disable", "none,streams")
        shares.append(share_of_peak(best))
        gains.append(host["cycles"] / best["cycles"])
        yield [source.stem, f"{best['cycles']:,}", f"{shares[-1]:.1%}", f"{best['streamed_fraction']:.0%}",
               best["limit"], f"{gains[-1]:.1f}"]
    yield ["**median**", "", f"**{statistics.median(shares):.1%}**", "", "",
           f"**{statistics.median(gains):.1f}**"]


if __name__ == "__main__":
    show(applications())
