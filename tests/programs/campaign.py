#!/usr/bin/env python3
"""Checks thousands of composed random programs, each on one random machine with random flags.

Each must print what gfortran prints. A share of them also run with --check; from their .stream file under the
checker of dependences, on either engine, with the same cycles and counters; and, under --compare-flops, with
--host-only on the default machine, with the same flops.source.

A seed always gives the same program and the same checks. One that fails is kept as caseN.f95, whose last
line is the command that failed, with its input in caseN.in and gfortran's output in caseN.out.
"""

import argparse
import json
import math
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count, islice, pairwise, zip_longest
from pathlib import Path

from check_program import Mismatch, Result, compare_engines, execute
from generators.composed.program import FAMILIES, Program, compose, family_of
from random_programs import pass_names

BATCH = 50  # programs that gfortran compiles as one, which saves most of its time
REPORT_EVERY = 500
LONGEST_RUN_SECONDS = 60  # the slowest right runs take a few, and a wrong one may never end
SHARES = {"--check": 0.1, ".stream": 0.6, "reference engine": 0.1, "--host-only": 0.1}
COUNTERS = ("cycles", "breakdown", "words", "flops", "dram", "stream_instructions", "microcode_loads")
NATIVE = ["-O0", "-ffp-contract=off", "-std=legacy", "-ffree-line-length-none", "-w"]
AUDIT = ["-fcheck=bounds,do,pointer", "-ftrapv", "-finit-integer=-99999999", "-finit-real=nan"]
COMPLEX = re.compile(r" *\( *([^,()]+), *([^,()]+)\)")
COMPLEX_TOLERANCE = 1e-4  # a power magnifies the error of its logarithm up to a hundredfold
SUBNORMAL_TOLERANCE = 1e-43


def near(ours: tuple[str, str], theirs: tuple[str, str]) -> bool:
    """Complex functions are accurate as a whole, and not part by part."""
    size = max((abs(part) for part in map(float, theirs) if math.isfinite(part)), default=0)
    allowed = COMPLEX_TOLERANCE * size + SUBNORMAL_TOLERANCE
    return all(got == wanted or abs(float(got) - float(wanted)) <= allowed
               for got, wanted in zip(ours, theirs))


def first_difference(got: str, expected: str, program: Program) -> str:
    """Empty if there is none."""
    if got == expected:
        return ""
    if re.search(r"\b(min|max)", program.text()):  # which leave the sign of a zero open
        got, expected = (re.sub(r"-(0\.0+\s)", r" \1", each) for each in (got, expected))
    for number, (ours, theirs) in enumerate(zip(got.splitlines(), expected.splitlines()), 1):
        for pair in zip(COMPLEX.findall(ours), COMPLEX.findall(theirs)):
            if not near(*pair):
                return f"line {number} has {pair[0]} for gfortran's {pair[1]}"
        items = zip_longest(COMPLEX.sub(" z", ours).split(), COMPLEX.sub(" z", theirs).split())
        for place, (item, wanted) in enumerate(items, 1):
            if item != wanted:
                return f"item {place} of line {number} is {item} for gfortran's {wanted}"
    return "" if got.count("\n") == expected.count("\n") else "the number of lines is not gfortran's"


class Trial:
    """The runs of one program."""

    def __init__(self, program: Program, sf95c: Path, folder: Path) -> None:
        self.program, self.sf95c, self.folder = program, sf95c, folder
        self.source, self.expected = f"{program.name}.f95", ""
        self.commands: list[str] = []

    def run_natively(self, number: int) -> None:
        given = f"{number}\n{self.program.given}"
        native = execute([str(self.folder / "native")], given.encode(), self.folder)
        if native.status != 0:
            raise Mismatch(f"gfortran's program fails, so the generator is at fault\n{native.errors}")
        self.expected = native.output

    def simulate(self, *arguments: str) -> Result:
        command = [*arguments, "--simulate", "-q"]
        self.commands.append(f"sf95c {shlex.join(command)} < {self.program.name}.in")
        ending = execute([str(self.sf95c), *command, "--json", "result.json"], self.program.given.encode(),
                         self.folder, LONGEST_RUN_SECONDS)
        if ending.status != 0:
            raise Mismatch(f"exit status {ending.status}: {ending.errors.strip()}")
        if found := first_difference(ending.output, self.expected, self.program):
            raise Mismatch(f"the output differs: {found}")
        result = json.loads((self.folder / "result.json").read_text())
        return {key: result[key] for key in COUNTERS}

    def check(self, checks: list[str]) -> Result:
        flags, saved = self.program.flags, f"{self.program.name}.stream"
        (self.folder / self.source).write_text(self.program.text())
        result = self.simulate(self.source, *flags, *["--check"] * ("--check" in checks),
                               *["-o", saved] * (".stream" in checks))
        if ".stream" in checks:
            machine = [each for pair in pairwise(flags) if pair[0] in ("--machine", "--set") for each in pair]
            engine = "reference" if "reference engine" in checks else "fast"
            compare_engines(result, self.simulate(saved, *machine, "--engine", engine))
        if "--host-only" in checks:
            compare_with_host(result, self.simulate(self.source, "--host-only"))
        return result

    def keep(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        source = f"{self.program.text()}! {' && '.join(self.commands)}\n"
        texts = {"f95": source, "in": self.program.given, "out": self.expected}
        for suffix, text in texts.items():
            (folder / f"{self.program.name}.{suffix}").write_text(text)


def compare_with_host(result: Result, host: Result) -> None:
    if host["microcode_loads"]:
        raise Mismatch("--host-only ran a kernel")
    ours, theirs = result["flops"]["source"], host["flops"]["source"]
    if ours != theirs:
        raise Mismatch(f"flops.source is {ours}, but {theirs} with --host-only")


@dataclass
class Campaign:
    sf95c: Path
    gfortran: list[str]
    kept: Path
    passes: list[str]
    compares_flops: bool

    def checks_for(self, seed: int) -> list[str]:
        dice = random.Random(f"checks {seed}")
        checks = {name for name, share in SHARES.items() if dice.random() < share}
        if "reference engine" in checks:
            checks.add(".stream")
        return sorted(checks if self.compares_flops else checks - {"--host-only"})

    def build_natively(self, programs: list[Program], folder: Path) -> None:
        """Makes the program `native`, which first reads the number of the one to run."""
        calls = [f"if (n == {number}) call {each.name}\n" for number, each in enumerate(programs)]
        texts = [each.text(main_as="subroutine") for each in programs]
        (folder / "all.f95").write_text("".join([*texts, "read *, n\n", *calls, "end\n"]))
        built = execute([*self.gfortran, "all.f95", "-o", "native"], b"", folder)
        if built.status != 0:
            raise Mismatch(f"gfortran refuses a program of the batch from {programs[0].name}\n{built.errors}")

    def run_batch(self, seeds: list[int]) -> Counter[str]:
        programs = [compose(seed, self.passes) for seed in seeds]
        counts: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as folder:
            self.build_natively(programs, Path(folder))
            for number, (seed, program) in enumerate(zip(seeds, programs)):
                trial, checks = Trial(program, self.sf95c, Path(folder)), self.checks_for(seed)
                counts.update(["run", *checks])
                try:
                    trial.run_natively(number)
                    counts["streamed"] += trial.check(checks)["microcode_loads"] > 0
                except (Mismatch, subprocess.TimeoutExpired) as mismatch:
                    counts["failed"] += 1
                    trial.keep(self.kept)
                    print(f"seed {seed}: {mismatch}", *trial.commands, sep="\n    ", flush=True)
        return counts


def summary(counts: Counter[str]) -> str:
    return (f"{counts['run']} programs: {counts['failed']} failed, and {counts['streamed']} of the others "
            "ran kernels")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed, 0 or more")
    parser.add_argument("count", type=int)
    names = list(dict.fromkeys(each.__name__ for each in FAMILIES))
    parser.add_argument("--families", nargs="+", choices=names, default=names, metavar="NAME",
                        help=f"skip the seeds of all other families; they are\n{', '.join(names)}")
    parser.add_argument("-j", "--jobs", type=int)
    parser.add_argument("--sf95c", type=Path, default=Path("build/sf95c"))
    parser.add_argument("--gfortran", default="gfortran")
    parser.add_argument("--keep", type=Path, default=Path(), help="the folder for programs that fail")
    parser.add_argument("--compare-flops", action="store_true",
                        help="run a share with --host-only too, and compare flops.source")
    parser.add_argument("--audit", action="store_true",
                        help="test the generators too: gfortran traps bad subscripts and integer overflow")
    arguments = parser.parse_args()
    if arguments.first < 0:
        parser.error("the first seed must be 0 or more")
    if arguments.count < 1:
        parser.error("the count must be 1 or more")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sf95c, began = arguments.sf95c.resolve(), time.monotonic()
    gfortran = [arguments.gfortran, *NATIVE, *AUDIT * arguments.audit]
    campaign = Campaign(sf95c, gfortran, arguments.keep, pass_names(sf95c), arguments.compare_flops)
    wanted = (seed for seed in count(arguments.first) if family_of(seed).__name__ in arguments.families)
    seeds = list(islice(wanted, arguments.count))
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        batches = [seeds[at:at + BATCH] for at in range(0, len(seeds), BATCH)]
        for batch in pool.map(campaign.run_batch, batches):
            counts += batch
            if counts["run"] % REPORT_EVERY == 0 and counts["run"] < len(seeds):
                print(f"after {time.monotonic() - began:.0f} s, {summary(counts)}", flush=True)
    print(summary(counts))
    print("further checks:", ", ".join(f"{name} {counts[name]}" for name in SHARES))
    return 1 if counts["failed"] or not counts["streamed"] else 0


if __name__ == "__main__":
    sys.exit(main())
