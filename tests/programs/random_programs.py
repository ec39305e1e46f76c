#!/usr/bin/env python3
"""Makes random programs, and checks each as check_program.py does, on random machines with random passes off.

A negative seed gives a program whose names share storage, one from 1000 on a stencil, one from 100000 on
irregular work, and one from 200000 on an elimination.

A seed always gives the same program, machines and passes. The programs conform to the standard: subscripts
stay within their bounds, integers cannot overflow, and every sum of reals is exact. One that fails is kept as
seed_N.f95. At the end it counts the programs in which each pass changed the code, and with --all-fire it
fails if some pass changed none.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from check_program import Mismatch, mismatches
from generators.irregular import Irregular
from generators.loops import Loops
from generators.nests import Nests
from generators.pivots import Pivots
from generators.sharing import Sharing
from generators.stencils import Stencils

LINE = 100
FIRST_STENCIL = 1000
FIRST_IRREGULAR = 100_000
FIRST_ELIMINATION = 200_000
ENOUGH = 3  # seeing whether a pass fires takes a compilation of its own


def continued(line: str) -> str:
    return "&\n&".join(line[at:at + LINE] for at in range(0, len(line), LINE))


def writer_for(seed: int) -> Irregular | Loops | Nests | Pivots | Sharing | Stencils:
    if seed >= FIRST_ELIMINATION:
        return Pivots(seed)
    if seed >= FIRST_IRREGULAR:
        return Irregular(seed)
    if seed >= FIRST_STENCIL:
        return Stencils(seed)
    return Sharing(seed) if seed < 0 else Nests(seed) if seed % 3 else Loops(seed)


def program(seed: int, passes: list[str]) -> str:
    writer = writer_for(seed)
    body = "".join(continued(line) + "\n" for line in writer.program().splitlines())
    off = "+".join(writer.random.sample(passes, writer.small(1, 4)))
    modes = [["--check"], writer.machine(), [*writer.machine(), writer.pick("--direct", f"--disable {off}")]]
    return "".join(f"! flags: {' '.join(mode)}\n" for mode in modes) + body


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout


def pass_names(sf95c: Path) -> list[str]:
    return [line.split()[0] for line in output_of(sf95c, "--list-passes").splitlines()]


def passes_that_fire(sf95c: Path, source: Path, passes: list[str]) -> list[str]:
    def code_without(name: str) -> str:  # this strategy is the quickest to compile with
        return output_of(sf95c, source, "-o", "-", "--strip-strategy", "model", "--disable", name)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        usual, *others = pool.map(code_without, ["none", *passes])
    return [name for name, code in zip(passes, others) if code != usual]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ends", type=int, nargs="+", help="the first and the last seed of each range")
    parser.add_argument("--sf95c", type=Path, default=Path("build/sf95c"))
    parser.add_argument("--gfortran", default="gfortran")
    parser.add_argument("--all-fire", action="store_true")
    arguments = parser.parse_args()
    sf95c = arguments.sf95c.resolve()
    passes = pass_names(sf95c)
    fired: Counter[str] = Counter()
    failures = 0
    ranges = zip(arguments.ends[::2], arguments.ends[1::2], strict=True)
    seeds = [seed for first, last in ranges for seed in range(first, last + 1)]
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            source, text = Path(folder, f"seed_{seed}.f95"), program(seed, passes)
            source.write_text(text)
            try:
                found = mismatches(source, sf95c, arguments.gfortran)
            except (Mismatch, subprocess.TimeoutExpired) as mismatch:
                found = [str(mismatch)]
            if found:
                failures += 1
                Path(source.name).write_text(text)
                print(f"seed {seed}: {found[0]}\n", flush=True)
            fired.update(passes_that_fire(sf95c, source, [name for name in passes if fired[name] < ENOUGH]))
    print(f"programs changed, up to {ENOUGH}:", ", ".join(f"{name} {fired[name]}" for name in passes))
    return 1 if failures or (arguments.all_fire and len(fired) < len(passes)) else 0


if __name__ == "__main__":
    sys.exit(main())
