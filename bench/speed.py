#!/usr/bin/env python3
"""Prints Markdown tables of sf95c's own speed and memory, as ratios within one run."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
WORKLOADS = sorted((BENCH / "workloads").glob("*.f95"))
MEGABYTE = 2**20

# What grows, in which workload, by which parameter, and the size of its arrays then.
GROWTH = [("data", "laplace", "n=1620", 2 * 4 * 1620**2 / MEGABYTE),
          ("data", "transp", "n=1620", 2 * 4 * 1620**2 / MEGABYTE),
          ("steps", "laplace", "sweeps=320", 2 * 4 * 512**2 / MEGABYTE),
          ("steps", "transp", "rounds=40", 2 * 4 * 512**2 / MEGABYTE)]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(*command: object, repeats: int = 3) -> Cost:
    """The median time, and the peak of resident memory."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, process.args)
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return sorted(costs, key=lambda each: each.seconds)[repeats // 2]


def long_program(lines: int) -> str:
    """Procedures of 25 lines, each with two nests and some scalar code, that the program calls in turn."""
    count = lines // 26
    procedures = "".join(f"""subroutine part{k}(a, b, s)
real a(64,64), b(64,64), s
integer i, j, m
m = mod(int(s), {k + 2})
if (m > 3) then
  s = s / {k + 2}
else if (m == 1) then
  s = s + {k}
else
  s = sqrt(abs(s))
end if
do j = 2, 63
  do i = 2, 63
    b(i,j) = (a(i-1,j) + a(i+1,j) * {k % 7}.5 + a(i,j+{k % 2})) / {k % 7 + 3}
  end do
end do
do j = 2, 63
  do i = 2, 63
    a(i,j) = min(b(i,j) + s, {k + 1}.0)
  end do
end do
s = s + a(5,7)
if (s > 1e6) s = 1
print *, s
end subroutine
""" for k in range(count))
    calls = "".join(f"call part{k}(a, b, s)\n" for k in range(count))
    return f"{procedures}real a(64,64), b(64,64), s\na = 1; b = 0; s = 2\n{calls}end\n"


class Bench:
    def __init__(self, sf95c: Path, folder: Path) -> None:
        self.sf95c, self.folder = sf95c, folder

    def simulating(self, source: Path, *flags: str) -> Cost:
        """The seconds are those of the simulation alone."""
        result, costs = self.folder / "result.json", []
        for _ in range(3):
            whole = cost_of(self.sf95c, source, "--simulate", "-q", "--json", result, *flags, repeats=1)
            costs.append(Cost(json.loads(result.read_text())["simulation"]["wall_seconds"], whole.megabytes))
        return sorted(costs, key=lambda each: each.seconds)[1]

    def gfortran(self, source: Path, level: str) -> tuple[Cost, Cost]:
        """Compiling, and running."""
        native = self.folder / "native"
        return cost_of("gfortran", level, "-J", self.folder, source, "-o", native), cost_of(native, repeats=9)

    def compiling(self, source: Path, *flags: str, repeats: int = 3) -> Cost:
        return cost_of(self.sf95c, source, *flags, "-o", self.folder / "out.stream", repeats=repeats)

    def print_workloads(self) -> None:
        print("| Workload | Simulating / a native run | Compiling / gfortran's | Peak MB |")
        print("|---|---:|---:|---:|")
        rows = []
        for source in WORKLOADS:
            (building, running), ours = self.gfortran(source, "-O2"), self.simulating(source)
            rows.append((ours.seconds / running.seconds, self.compiling(source).seconds / building.seconds))
            print(f"| {source.stem} | {rows[-1][0]:.1f} | {rows[-1][1]:.1f} | {ours.megabytes:.0f} |")
        means = " | ".join(f"{statistics.geometric_mean(column):.1f}" for column in zip(*rows))
        print(f"| geometric mean | {means} | |")

    def host_code(self) -> float:
        ratios = []
        for source in WORKLOADS:
            ours = self.simulating(source, "--host-only")
            ratios.append(ours.seconds / self.gfortran(source, "-O0")[1].seconds)
        return statistics.geometric_mean(ratios)

    def sweep_point(self, sweep: str) -> float:
        """Its time less that of its simulations, over that of compiling each point by itself."""
        ratios = []
        for source in WORKLOADS:
            key, values = sweep.split("=")
            option = "--strip-size=" if key == "strip-size" else f"--set={key}="
            result, shares = self.folder / "points.json", []
            for _ in range(3):
                alone = sum(self.compiling(source, "-q", option + each, repeats=1).seconds
                            for each in values.split(","))
                result.unlink(missing_ok=True)
                whole = cost_of(self.sf95c, source, "-q", "-j", 1, "--sweep", sweep, "--json", result,
                                repeats=1).seconds
                points = json.loads(result.read_text())
                shares.append((whole - sum(each["simulation"]["wall_seconds"] for each in points)) / alone)
            ratios.append(statistics.median(shares))
        return statistics.geometric_mean(ratios)

    def print_growth(self) -> None:
        print("| Ten times the | Workload | Time, as a ratio | Peak MB before | After | Arrays, after |")
        print("|---|---|---:|---:|---:|---:|")
        for what, name, setting, megabytes in GROWTH:
            run = [self.sf95c, BENCH / "workloads" / f"{name}.f95", "--simulate", "-q"]
            before, after = cost_of(*run), cost_of(*run, "--param", setting, repeats=1)
            print(f"| {what} | {name}, `{setting}` | {after.seconds / before.seconds:.1f} "
                  f"| {before.megabytes:.0f} | {after.megabytes:.0f} | {megabytes:.0f} |", flush=True)

    def print_others(self) -> None:
        def row(name: str, ratio: float) -> None:
            print(f"| {name} | {ratio:.2f} |", flush=True)

        print("| Measure | Ratio |\n|---|---:|")
        row("The workloads wholly on the host / gfortran `-O0`", self.host_code())
        source, seconds = self.folder / "long.f95", []
        for lines in (500, 5000):
            source.write_text(long_program(lines))
            seconds.append(self.compiling(source).seconds)
        row("Compiling 5,000 lines / gfortran `-O2`", seconds[1] / self.gfortran(source, "-O2")[0].seconds)
        row("Compiling 5,000 lines / 500", seconds[1] / seconds[0])
        source = BENCH / "programs" / "smooth1d.f95"
        sweep = [self.sf95c, source, "-q", "--sweep", "memory.t_rp=1:24:1", "--csv", "-", "-j"]
        row("A sweep of 24 points on one core / on two",
            cost_of(*sweep, 1).seconds / cost_of(*sweep, 2).seconds)
        for what, values in (("strip sizes", "strip-size=256,384,512,768,1024,1536,2048,3072"),
                             ("SRF sizes", "srf.size=48K,64K,96K,128K,192K,256K,384K,512K")):
            row(f"A sweep of 8 {what}, less its simulations / 8 compilations", self.sweep_point(values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sf95c", type=Path, default=BENCH.parent / "build" / "sf95c")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(parser.parse_args().sf95c, Path(folder))
        bench.print_workloads()
        print()
        bench.print_others()
        print()
        bench.print_growth()


if __name__ == "__main__":
    main()
