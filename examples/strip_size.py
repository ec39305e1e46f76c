#!/usr/bin/env python3
"""Times the loops of loops.f95 at many strip sizes. docs/tutorial-strip-size.md explains the plot."""

import argparse
import sys
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "python"))  # in a checkout, the package need not be installed

import sf95  # noqa: E402

SIZES = [100, 150, 256, 400, 640, 1000, 1500, 2048, 3000, 4500, 5400, 7000, 10000]
CASES = [("light", 60000), ("heavy", 60000), ("heavy", 10000)]
MARKS = {"host": ("s", "#e69f00"), "memory": ("o", "#0072b2"), "compute": ("D", "#009e73"),
         "srf_bandwidth": ("^", "#cc79a7")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?", default="strip-size.svg", help="an .svg, .png or .pdf to write")
    plot = parser.parse_args().plot

    figure = Figure(figsize=(10, 3.6), layout="constrained")
    print(f"{'loop':6}{'n':>7}{'best strip':>12}{'cycles':>9}{'compiler':>10}{'cycles':>9}")
    for (loop, n), axes in zip(CASES, figure.subplots(1, len(CASES))):
        frame = sf95.sweep(HERE / "loops.f95", {"strip-size": SIZES}, measure=loop, param={"n": n})
        chosen = sf95.simulate(HERE / "loops.f95", measure=loop, param={"n": n})
        assert chosen.strip is not None
        best = frame.loc[frame.cycles.idxmin()]
        print(f"{loop:6}{n:7}{best['strip.size']:12}{best.cycles:9}{chosen.strip.size:10}{chosen.cycles:9}")

        axes.plot(frame["strip.size"], frame.cycles / n, color="#333333", label="simulated")
        axes.plot(frame["strip.size"], frame.predicted_cycles / n, "--", color="#999999", label="predicted")
        for limit, rows in frame.groupby("limit"):
            shape, colour = MARKS[limit]
            axes.plot(rows["strip.size"], rows.cycles / n, shape, color=colour, label=f"limited by {limit}")
        axes.plot(chosen.strip.size, chosen.cycles / n, "*", color="#d55e00", markersize=14,
                  label="the compiler's choice")
        axes.set(title=f"{loop}, n = {n:,}", xscale="log", xlabel="points in a strip",
                 ylabel="cycles for each point", ylim=(0, 1.08 * frame.cycles.max() / n))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.legend(fontsize="small")
    figure.savefig(plot)
    print(f"The plot is in {plot}")


if __name__ == "__main__":
    main()
