#!/usr/bin/env python3
"""Runs the library's five routines at many SRF sizes. docs/tutorial-srf-capacity.md explains the plot."""

import argparse
import sys
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "python"))  # in a checkout, the package need not be installed

import sf95  # noqa: E402

KIB = [16, 24, 40, 64, 96, 128, 160, 192, 320, 512, 768, 1280]
ROUTINES = {"jacobi": "o", "gemm": "s", "transp": "^", "laplace": "D", "swim": "v"}
NEAR_BEST = 1.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?", default="srf-capacity.svg", help="an .svg, .png or .pdf to write")
    parser.add_argument("-n", type=int, default=200, help="the arrays are n by n (default: 200)")
    options = parser.parse_args()

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    times, traffic = figure.subplots(1, 2)
    print(f"{'routine':8}{'knee, KiB':>11}{'cycles there':>14}{'limit':>9}{'slowest / best':>16}")
    for routine, mark in ROUTINES.items():
        frame = sf95.sweep(HERE / "routines" / f"{routine}.f95", {"srf.size": [f"{each}KiB" for each in KIB]},
                           param={"n": options.n}).query("status == 'ok'")
        kib, slowdown = frame["srf.size"] // 1024, frame.cycles / frame.cycles.min()
        knee = (slowdown <= NEAR_BEST).idxmax()
        print(f"{routine:8}{kib[knee]:11}{frame.cycles[knee]:14.0f}{frame.limit[knee]:>9}"
              f"{slowdown.max():16.2f}", flush=True)

        times.plot(kib, slowdown, marker=mark, label=routine)
        traffic.plot(kib, frame["words.memory"] / frame.footprint_words, marker=mark)
    times.set(ylabel="cycles, over the fewest", ylim=(0, None), title=f"Time, at n = {options.n}")
    traffic.set(ylabel="transfers of each word", ylim=(0, None), title="Memory traffic")
    times.legend()
    for axes in (times, traffic):
        axes.set(xscale="log", xlabel="SRF size, KiB")
        axes.set_xticks(KIB, map(str, KIB), rotation=90)
        axes.set_xticks([], minor=True)
    figure.savefig(options.plot)
    print(f"The plot is in {options.plot}")


if __name__ == "__main__":
    main()
