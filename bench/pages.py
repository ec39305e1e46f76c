#!/usr/bin/env python3
"""Keeps the figures of the manual in results.json, and writes them into its pages.

Each script that is named runs first, and the tables that it prints replace its old ones. A page asks for a
table, or for one cell of it by its row's first cells and its column, with a comment:

    <!-- table: library 1 -->
    <!-- figure: library 1; gemm; imagine; 256; GFLOPS -->5.35<!-- end -->
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

BENCH = Path(__file__).resolve().parent
RESULTS = BENCH / "results.json"
PAGES = [BENCH.parent / "README.md", *sorted((BENCH.parent / "docs").glob("*.md"))]
TABLE = r"(?:^\|.*\n)+"

Row = list[str]
Results = dict[str, list[list[Row]]]  # the tables of each script


def table(rows: Iterable[Row]) -> str:
    heading, *body = rows
    rule = ["---:" if body[0][column][:1].isdigit() else "---" for column in range(len(heading))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *body))


def show(*measured: Iterable[Row]) -> None:
    print("\n".join(table(rows) for rows in measured))


def tables_in(text: str) -> list[list[Row]]:
    found = []
    for each in re.findall(TABLE, text, re.MULTILINE):
        heading, _, *body = each.splitlines()
        found.append([[cell.strip() for cell in line[1:-1].split("|")] for line in (heading, *body)])
    return found


def rows_of(name: str, results: Results) -> list[Row]:
    script, number = name.split()
    return results[script][int(number) - 1]


def figure(place: str, results: Results) -> str:
    name, *start, column = place.split("; ")
    heading, *body = ([cell.strip("*") for cell in row] for row in rows_of(name, results))
    row, = (each for each in body if each[:len(start)] == start)
    return row[heading.index(column)]


def filled(page: str, results: Results) -> str:
    page = re.sub(rf"(<!-- table: (.+) -->\n){TABLE}",
                  lambda found: found[1] + table(rows_of(found[2], results)), page, flags=re.MULTILINE)
    return re.sub(r"(<!-- figure: (.+?) -->).*?(?=<!-- end -->)",
                  lambda found: found[1] + figure(found[2], results), page)


def save(results: Results) -> None:
    """A row to a line, so that a change of the file shows what has changed."""
    def text_of(rows: list[Row]) -> str:
        return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "]"

    scripts = (f'"{name}": [{", ".join(map(text_of, tables))}]' for name, tables in sorted(results.items()))
    RESULTS.write_text("{" + ",\n".join(scripts) + "}\n")


def main() -> None:
    results: Results = json.loads(RESULTS.read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scripts", nargs="*", help=f"any of: {', '.join(results)}")
    for name in parser.parse_args().scripts:
        if name not in results:
            parser.error(f"no page has tables of {name}")
        command = [sys.executable, str(BENCH / f"{name}.py")]
        results[name] = tables_in(subprocess.check_output(command, text=True))
        save(results)
    for page in PAGES:
        page.write_text(filled(page.read_text(), results))


if __name__ == "__main__":
    main()
