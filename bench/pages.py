"""Writes measured tables into the pages of docs/."""

import re
from collections.abc import Iterable

from sweeps import BENCH

Row = list[str]


def table(rows: Iterable[Row]) -> str:
    heading, *body = rows
    rule = ["---" if body[0][column][0].isalpha() else "---:" for column in range(len(heading))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *body))


def rewrite(name: str, *measured: Iterable[Row]) -> None:
    """The tables of the page, in their order."""
    page, tables = BENCH.parent / "docs" / name, iter([table(rows) for rows in measured])
    page.write_text(re.sub(r"(^\|.*\n)+", lambda _: next(tables), page.read_text(), flags=re.MULTILINE))
