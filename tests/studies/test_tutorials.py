"""The scripts run as the tutorials say, and still show what those claim."""

import subprocess
import sys
from xml.etree import ElementTree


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


def test_each_routine_has_its_own_knee(root):
    rows = rows_printed_by(root / "examples" / "srf_capacity.py")
    knees, gains = ({row[0]: float(row[column]) for row in rows} for column in (1, 4))
    assert knees["transp"] < knees["gemm"] < knees["laplace"] <= knees["jacobi"] == 192 < knees["swim"]
    assert max(gains["transp"], gains["gemm"]) < 1.2
    assert min(gains["jacobi"], gains["laplace"], gains["swim"]) > 3
