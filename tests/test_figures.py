"""The figures of the manual are those of bench/results.json."""

import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
import pages  # noqa: E402

RESULTS = json.loads(pages.RESULTS.read_text())


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_a_page_has_the_figures_that_were_measured(page):
    text = page.read_text()
    assert pages.filled(text, RESULTS) == text, "run bench/pages.py"


def test_each_table_stands_once():
    text = "".join(page.read_text() for page in pages.PAGES)
    for script, tables in RESULTS.items():
        for number in range(1, len(tables) + 1):
            assert text.count(f"<!-- table: {script} {number} -->") == 1, (script, number)


def test_old_figures_are_replaced():
    rows = "| a | 1 | 7 |\n| a | 2 | **9** |\n"
    results = {"run": pages.tables_in(f"| Name | Size | Cycles |\n|---|---|---|\n{rows}")}
    page = "<!-- table: run 1 -->\n| old |\n\nIt takes <!-- figure: run 1; a; 2; Cycles -->0<!-- end -->.\n"
    assert pages.filled(page, results) == (
        f"<!-- table: run 1 -->\n| Name | Size | Cycles |\n| --- | ---: | ---: |\n{rows}\n"
        "It takes <!-- figure: run 1; a; 2; Cycles -->9<!-- end -->.\n")
