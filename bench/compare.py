#!/usr/bin/env python3
"""Simulates the programs here with two builds of sf95c, and prints a Markdown table that compares them.

A ratio is the new build's figure over the old one's, so less is better. The exit status is 1 if a run fails,
or if the builds print different things. Other arguments, such as --direct or --machine ft64, go to both.
"""

import argparse
import hashlib
import json
import re
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from decimal import Decimal
from fnmatch import fnmatch
from pathlib import Path

BENCH = Path(__file__).resolve().parent
FOLDERS = ("workloads", "programs", "stencils", "irregular", "applications")
# The programs that need macros, and the variants of each that are measured.
VARIANTS = {
    "filter": [["-DPERCENT=10"], ["-DPERCENT=50", "-DCOUNTING"]],
    "indexed": [["-DENTRIES=2048"], ["-DENTRIES=2048", "-DADDING"]],
}
COMPILE_TIME = re.compile(r"\bcompile +([\d.]+) ms")
REAL = re.compile(r"[-+]?(?:\d+\.\d*|\.\d+)(?:E[-+]\d+)?")


class Failure(Exception):
    """A program has no figures to compare."""


@dataclass
class Case:
    source: Path
    macros: list[str]

    def __str__(self) -> str:
        return " ".join([f"{self.source.parent.name}/{self.source.stem}", *self.macros])

    def matches(self, pattern: str) -> bool:
        folder, name = self.source.parent.name, self.source.stem
        return any(fnmatch(each, pattern) for each in (folder, name, f"{folder}/{name}"))


@dataclass
class Run:
    cycles: int
    compile_seconds: float
    output: str


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


class Build:
    """A kept run is used again only for the same binary, source and flags."""

    def __init__(self, sf95c: Path, flags: list[str], seconds: float, kept: Path | None = None) -> None:
        self.sf95c, self.flags, self.seconds, self.kept = sf95c, flags, seconds, kept
        self.digest = digest(sf95c)

    def run(self, case: Case) -> Run:
        if not self.kept:
            return self.simulate(case)
        key = " ".join([str(case), *self.flags, digest(case.source), self.digest])
        runs = json.loads(self.kept.read_text()) if self.kept.exists() else {}
        if key not in runs:
            runs[key] = asdict(self.simulate(case))
            self.kept.write_text(json.dumps(runs, indent=1) + "\n")
        return Run(**runs[key])

    def simulate(self, case: Case) -> Run:
        command = [str(self.sf95c.resolve()), str(case.source), *case.macros, *self.flags,
                   "--simulate", "-v", "--json", "-"]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                  timeout=self.seconds)
        except subprocess.TimeoutExpired:
            raise Failure(f"{self.sf95c} takes more than {self.seconds:g} s") from None
        if done.returncode != 0:
            raise Failure(f"{self.sf95c} exits with {done.returncode}\n{done.stderr.strip()}")
        if not (compiling := COMPILE_TIME.search(done.stderr)):
            raise Failure(f"{self.sf95c} -v does not give the time of compiling")
        result = json.loads(done.stdout)
        return Run(result["cycles"], float(compiling[1]) / 1000, result["output"])


def near(old: str, new: str, tolerance: float) -> bool:
    """Reals that are almost equal may still be rounded to different last digits."""
    last_digit = max(Decimal(1).scaleb(int(Decimal(each).as_tuple().exponent)) for each in (old, new))
    return abs(Decimal(old) - Decimal(new)) <= Decimal(tolerance) * abs(Decimal(old)) + last_digit


def agree(old: str, new: str, tolerance: float) -> bool:
    """All but the reals must be the same."""
    return REAL.sub(" # ", old).split() == REAL.sub(" # ", new).split() and all(
        near(one, other, tolerance) for one, other in zip(REAL.findall(old), REAL.findall(new)))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_summary(cycles: dict[str, float], compiling: dict[str, float]) -> None:
    means = [f"**{statistics.geometric_mean(each.values()):.3f}**" for each in (cycles, compiling)]
    worst = [f"{ratio:.3f} ({name})" for each in (cycles, compiling)
             for name, ratio in [max(each.items(), key=lambda item: item[1])]]
    print_row(f"**geometric mean of {len(cycles)}**", "", "", means[0], "", "", means[1])
    print_row("**worst**", "", "", worst[0], "", "", worst[1])


def compare(cases: list[Case], old: Build, new: Build, tolerance: float) -> list[str]:
    """Prints the table, and returns what went wrong."""
    print_row("Program", "Old cycles", "New cycles", "Ratio", "Old compile, s", "New compile, s", "Ratio")
    print_row("---", *["---:"] * 6)
    cycles, compiling, failures = {}, {}, []
    for case in cases:
        name = str(case)
        try:
            before, after = old.run(case), new.run(case)
            if not agree(before.output, after.output, tolerance):
                raise Failure(f"the outputs differ\nold:\n{before.output}new:\n{after.output}")
        except Failure as failure:
            failures.append(f"{name}: {failure}")
            print_row(name, "", "", "**failed**", "", "", "")
            continue
        cycles[name] = after.cycles / before.cycles
        compiling[name] = after.compile_seconds / before.compile_seconds
        print_row(name, f"{before.cycles:,}", f"{after.cycles:,}", f"{cycles[name]:.3f}",
                  f"{before.compile_seconds:.2f}", f"{after.compile_seconds:.2f}", f"{compiling[name]:.2f}")
    if cycles:
        print_summary(cycles, compiling)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("old", type=Path, help="the sf95c to compare with")
    parser.add_argument("new", type=Path)
    parser.add_argument("--only", default="*", metavar="PATTERNS",
                        help="folders, names or FOLDER/NAME, with commas between them")
    parser.add_argument("--keep", type=Path, metavar="FILE",
                        help="a JSON file of the old build's results, so that each is measured once")
    parser.add_argument("--tolerance", type=float, default=1e-3,
                        help="the share by which printed reals may differ, since sums may be reordered")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each run")
    arguments, flags = parser.parse_known_args()

    sources = [source for folder in FOLDERS for source in sorted((BENCH / folder).glob("*.[fF]95"))]
    cases = [Case(source, macros) for source in sources for macros in VARIANTS.get(source.stem, [[]])]
    patterns = arguments.only.split(",")
    for pattern in patterns:
        if not any(case.matches(pattern) for case in cases):
            parser.error(f"no folder or program matches '{pattern}'")
    for sf95c in (arguments.old, arguments.new):
        if not sf95c.is_file():
            parser.error(f"there is no file {sf95c}")
    failures = compare([case for case in cases if any(map(case.matches, patterns))],
                       Build(arguments.old, flags, arguments.timeout, arguments.keep),
                       Build(arguments.new, flags, arguments.timeout), arguments.tolerance)
    for failure in failures:
        print(f"\n{failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
