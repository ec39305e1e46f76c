#!/usr/bin/env python3
"""Prints a Markdown table of what it costs to read a program's size at run time.

Each program of twins/ reads n and allocates its arrays. Its twin has a constant n and arrays of fixed size.
The table gives the ratio of their cycles at the sizes that the program lists. Other arguments go to sf95c.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BENCH = Path(__file__).resolve().parent
READS_SIZE = re.compile(r"integer :: n\n.*\n  read \*, n\n  allocate \((.*)\)")


def ratio(command: list[str], text: str, size: int) -> float:
    twin, found = READS_SIZE.subn(rf"integer, parameter :: n = {size}\n  real :: \1", text)
    if not found:
        raise ValueError("the program does not read and allocate as the others do")
    cycles, outputs = [], []
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "twin.f95"), Path(folder, "result.json")
        for each in (text, twin):
            source.write_text(each)
            outputs.append(subprocess.check_output([*command, source, "--simulate", "-q", "--json", result],
                                                   input=f"{size}\n", text=True))
            cycles.append(int(json.loads(result.read_text())["cycles"]))
    if outputs[0] != outputs[1]:
        raise ValueError(f"at {size} the twins print {outputs}")
    return cycles[0] / cycles[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sf95c", type=Path, default=BENCH.parent / "build" / "sf95c")
    parser.add_argument("--only", default="*", help="a pattern for the programs' names")
    arguments, flags = parser.parse_known_args()
    command = [str(arguments.sf95c), *flags]
    print("| Program | Size: ratio |\n|---|---|")
    ratios = []
    with ThreadPoolExecutor(2) as pool:
        for source in sorted((BENCH / "twins").glob(f"{arguments.only}.f95")):
            text = source.read_text()
            sizes = [int(size) for size in re.findall(r"! sizes: (.*)", text)[0].split()]
            row = list(pool.map(lambda size: ratio(command, text, size), sizes))
            cells = ", ".join(f"{size}: {each:.2f}" for size, each in zip(sizes, row))
            print(f"| {source.stem} | {cells} |", flush=True)
            ratios += row
    close = sum(each <= 1.15 for each in ratios)
    print(f"\n{close} of {len(ratios)} are within 15%; the geometric mean is "
          f"{statistics.geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
