#!/usr/bin/env python3
"""The time model's error on the memories with bursts, and how much of each burst the workloads use."""

from pages import show
from sweeps import BENCH, Result, error, sweep

PRESETS = ("ddr4-2400", "ddr4-3200", "hbm2")
MACHINES = ("ft64", "merrimac", "modern")


def cell(result: Result) -> str:
    off = error(result)
    words = result["words"]["memory"] / (result["dram"]["reads"] + result["dram"]["writes"])
    return f"{'none' if off is None else f'{round(100 * off):+}%'}; {words:.1f}"


def main() -> None:
    sources = sorted((BENCH / "workloads").glob("*.f95"))
    rows = [["Machine", "Memory", *(each.stem for each in sources)]]
    for machine in MACHINES:
        results = [sweep(each, "memory.preset", ",".join(PRESETS), "--machine", machine) for each in sources]
        for preset, runs in zip(PRESETS, zip(*results)):
            rows.append([machine, preset, *map(cell, runs)])
    show(rows)


if __name__ == "__main__":
    main()
