#!/usr/bin/env python3
"""Checks thousands of short random programs, each on one random machine with random flags.

The fast engine must print what gfortran prints. The compiled program is then run from its .stream file by the
reference engine, under the checker of dependences, and must give the same output, cycles and counters.
A seed always gives the same program. One that fails is kept as brief_N.f95, with its input in brief_N.in, for
check_program.py.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from check_program import Mismatch, Result, compare_engines, execute
from generators.brief import complete, writer_for
from generators.dice import Dice
from random_programs import continued, pass_names

BATCH = 40  # programs that gfortran compiles as one, which saves most of its time
COUNTERS = ("cycles", "breakdown", "words", "flops", "dram", "stream_instructions", "microcode_loads")


@dataclass
class Case:
    seed: int
    body: str
    given: bytes
    flags: list[str]

    def text(self) -> str:
        return f"! flags: {shlex.join(self.flags)}\nprogram brief\n{self.body}end program\n"

    def machine_flags(self) -> list[str]:
        pairs = zip(self.flags, self.flags[1:])
        return [each for pair in pairs if pair[0] in ("--machine", "--set") for each in pair]


def varied(dice: Dice, flags: list[str]) -> list[str]:
    """A quick host makes even these short loops worth streaming."""
    given = " ".join(flags)
    host = dice.pick("", *[f"--set host.cycles_per_instruction={dice.small(1, 6)}"] * 3)
    strip = dice.pick("", *[f"--strip-size {round(2 ** dice.random.uniform(3, 12))}"] * 2)
    return [*flags, host * ("cycles_per_instruction" not in given), strip * ("--strip" not in given)]


def case_for(seed: int, passes: list[str]) -> Case:
    writer = writer_for(seed)
    body, given = complete(writer.sketch(), writer)
    off = "+".join(writer.random.sample(passes, writer.small(1, 4)))
    flags = [*varied(writer, writer.machine()),
             writer.pick("", "", "", "", "--direct", "--strict-fp", *[f"--disable {off}"] * 2)]
    return Case(seed, "".join(continued(line) + "\n" for line in body.splitlines()), given.encode(),
                " ".join(flags).split())


def build_natively(cases: list[Case], gfortran: str, folder: Path) -> None:
    """Makes the program `native`, which first reads the number of the case."""
    procedures = [f"subroutine case{number}\n{case.body}end subroutine\n"
                  for number, case in enumerate(cases)]
    calls = [f"if (n == {number}) call case{number}\n" for number in range(len(cases))]
    (folder / "all.f95").write_text("".join([*procedures, "read *, n\n", *calls, "end\n"]))
    built = execute([gfortran, "-O0", "-ffp-contract=off", "-w", "all.f95", "-o", "native"], b"", folder)
    if built.status != 0:
        raise Mismatch(f"gfortran refuses one of the seeds from {cases[0].seed}\n{built.errors}")


def check(case: Case, expected: str, sf95c: Path, folder: Path) -> Result:
    def simulate(*arguments: str) -> Result:
        command = [str(sf95c), *arguments, "--simulate", "-q", "--json", "result.json"]
        ending = execute(command, case.given, folder)
        if ending.status != 0 or ending.output != expected:
            raise Mismatch(f"{arguments[0]}: " + (ending.errors if ending.status else "the output differs"))
        result = json.loads((folder / "result.json").read_text())
        return {key: result[key] for key in COUNTERS}

    (folder / "brief.f95").write_text(case.text())
    fast = simulate("brief.f95", *case.flags, "-o", "brief.stream")
    compare_engines(fast, simulate("brief.stream", *case.machine_flags(), "--engine", "reference"))
    return fast


def run_batch(seeds: range, passes: list[str], sf95c: Path, gfortran: str) -> Counter[str]:
    cases = [case_for(seed, passes) for seed in seeds]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_natively(cases, gfortran, folder)
        for number, case in enumerate(cases):
            counts["run"] += 1
            try:
                native = execute([str(folder / "native")], b"%d\n" % number + case.given, folder)
                if native.status != 0:
                    raise Mismatch(f"gfortran's program fails\n{native.errors}")
                counts["streamed"] += check(case, native.output, sf95c, folder)["microcode_loads"] > 0
            except (Mismatch, subprocess.TimeoutExpired) as mismatch:
                counts["failed"] += 1
                Path(f"brief_{case.seed}.f95").write_text(case.text())
                Path(f"brief_{case.seed}.in").write_bytes(case.given)
                print(f"seed {case.seed}: {mismatch}\n", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("-j", "--jobs", type=int)
    parser.add_argument("--sf95c", type=Path, default=Path("build/sf95c"))
    parser.add_argument("--gfortran", default="gfortran")
    arguments = parser.parse_args()
    sf95c = arguments.sf95c.resolve()
    seeds = range(arguments.first, arguments.first + arguments.count)
    work = partial(run_batch, passes=pass_names(sf95c), sf95c=sf95c, gfortran=arguments.gfortran)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        batches = [seeds[at:at + BATCH] for at in range(0, len(seeds), BATCH)]
        counts = sum(pool.map(work, batches), Counter[str]())
    print(f"{counts['run']} programs, of which {counts['streamed']} ran kernels; {counts['failed']} failed")
    return 1 if counts["failed"] or not counts["streamed"] else 0


if __name__ == "__main__":
    sys.exit(main())
