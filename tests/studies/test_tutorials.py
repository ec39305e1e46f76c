"""The commands run as the tutorials say, and still show what those claim."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest


def rows_printed_by(script):
    done = subprocess.run([sys.executable, "-B", script, "plot.svg"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(list(ElementTree.parse("plot.svg").iter("{http://www.w3.org/2000/svg}use"))) > 39  # the marks
    return [line.split() for line in done.stdout.splitlines()[1:-1]]


def test_the_compiler_is_near_the_best_strip_which_grows_with_the_loop(root):
    rows = [list(map(int, row[1:])) for row in rows_printed_by(root / "examples" / "strip_size.py")]
    assert len(rows) == 3
    assert all(own_cycles < 1.05 * cycles for _, _, cycles, _, own_cycles in rows)
    assert rows[1][1] > 2 * rows[2][1]


def blocks_of(page, language):
    return [text for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
            if kind == language]


@pytest.fixture
def shell(sf95c, root):
    """As at the top of a checkout. Gives standard error."""
    for name in ("examples", "bench"):
        Path(name).symlink_to(root / name)
    path = {"PATH": f"{Path(sf95c.path).parent}{os.pathsep}{os.environ['PATH']}"}
    return lambda script: subprocess.run(["bash", "-ec", script], env=os.environ | path, check=True,
                                         capture_output=True, text=True).stderr


def test_the_study_of_the_srf_ends_as_shown(shell, root):
    page = root / "docs" / "tutorial-srf-capacity.md"
    study, comparison = blocks_of(page, "sh")
    assert shell(study).endswith(blocks_of(page, "")[0])
    assert "cannot keep all of a" in shell(comparison)


def test_the_budget_is_spent_on_a_front(shell, root):
    study, = blocks_of(root / "docs" / "designs.md", "sh")
    assert "The front in seconds and area.total_mm2" in shell(study)


def test_the_tuned_program_gains_what_the_guide_says(sf95c, root):
    page = root / "docs" / "tuning.md"
    source, test = blocks_of(page, "fortran")
    Path("rod.f95").write_text(source)
    assert blocks_of(page, "")[0] in sf95c("rod.f95", "--remarks").stderr
    lines = source.splitlines(keepends=True)
    Path("tuned.f95").write_text("".join([*lines[:10], lines[11], test, *lines[12:]]))
    assert sf95c.result("rod.f95")["cycles"] > 50 * sf95c.result("tuned.f95")["cycles"]
