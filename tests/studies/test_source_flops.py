"""flops.source against counts that are worked out from the source."""

import random
from pathlib import Path

import pytest

MODES = [(), ("--direct",), ("--host-only",), ("--strict-fp", "--engine", "reference"), ("--check",),
         ("--machine", "ft64", "--set", "srf.size=16KiB", "--strip-size", "96")]

DECLARATIONS = """\
integer, parameter :: n = 1000
real :: a(n) = 1, b(n) = 2, g(40, 40) = 1, h(40, 40) = 0, s = 0
complex :: z(n) = (1, 2), w(n) = (0, 1), y(n)
integer :: i, j, t, m
"""

PROGRAMS = {
    "array statement": ("a = 2 * b + a", 2000),
    "reduction": ("s = dot_product(a, b)", 2000),
    "scan": ("do i = 2, n\n a(i) = a(i-1) + b(i)\nend do", 999),
    "halos": ("do t = 1, 6\n h(2:39, 2:39) = g(1:38, 2:39) + g(3:40, 2:39) + g(2:39, 1:38) + g(2:39, 3:40)\n"
              " g(2:39, 2:39) = 0.25 * h(2:39, 2:39)\nend do", 6 * 38 * 38 * 4),
    "triangle": ("do j = 1, 40\n do i = j, 40\n h(i, j) = g(i, j) * 3\n end do\nend do", 820),
    "one arm of an IF": ("a(1:n:4) = -1\ndo i = 1, n\n if (a(i) > 0) then\n b(i) = a(i) * 3\n else\n"
                         " b(i) = a(i) * a(i) + b(i) / 3\n end if\nend do", 750 + 3 * 250),
    "masked": ("a(1:n:4) = -1\nwhere (a < 0) b = sqrt(b) + a", 500),
    "exit": ("a(301) = -1\ndo i = 1, n\n if (a(i) < 0) exit\n s = s + a(i)\nend do", 300),
    "convergence": ("do while (maxval(a) < 100)\n a = a * 2\nend do", 7000),
    "go to": ("m = 0\n10 a = a + b\nm = m + 1\nif (m < 5) go to 10", 5000),
    "complex product": ("y = z * w\ns = real(y(7))", 6000),
    "complex product in place": ("z = z * w + w\ns = real(z(7))", 8000),
    "size that is read": ("read *, m\na(1:m) = a(1:m) / b(1:m)", 123),
    "size through a file": ("open (9, file='m.txt')\nread (9, *) m\nrewind 9\nwrite (9, *) 2 * m\nclose (9)\n"
                            "a(1:m) = a(1:m) * 3", 77),
    "standard units on files": ("open (6, file='n.txt')\nprint *, 31\nclose (6)\nopen (5, file='n.txt')\n"
                                "read (*, *, iostat=i) m\na(1:m) = a(1:m) * 3", 31),
    "a file that a loop writes": ("do t = 1, 3\nopen (9, file='m.txt')\nread (9, *) m\nrewind 9\n"
                                  "write (9, *) 2 * m\nclose (9)\na(1:m) = a(1:m) * 3\nend do", 7 * 77),
    "stop": ("do t = 1, 9\n a = a + b\n if (a(1) > 6) stop\nend do", 3000),
    "recursion": ("call halve(n)", 1000 + 500 + 250 + 125 + 62 + 31 + 15 + 7 + 3 + 1),
    "library": ("call saxpy(n, 3.0, b, 1, a, 1)", 2000),
    "integers only": ("m = sum([(i * i, i = 1, n)])", 0),
}

END = """
print *, a(n), b(n), g(2, 2), h(40, 2), s
contains
recursive subroutine halve(k)
  integer :: k
  a(1:k) = a(1:k) + 1
  if (k > 1) call halve(k / 2)
end subroutine
end
"""


def counted(sf95c, source, *flags):
    Path("m.txt").write_text("77\n")
    result = sf95c.result(source, *flags, stdin="123\n")
    assert result["gflops"] * 1e9 * result["seconds"] == pytest.approx(result["flops"]["source"])
    return result["flops"]["source"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_counts_what_the_source_asks_for(sf95c, name):
    body, expected = PROGRAMS[name]
    Path("count.f95").write_text(DECLARATIONS + body + END)
    for flags in [(), *random.Random(name).sample(MODES[1:], 2)]:
        assert counted(sf95c, "count.f95", *flags) == expected, flags
    sf95c("count.f95", "-o", "count.stream")
    assert counted(sf95c, "count.stream") == expected


def test_counting_leaves_the_files_as_the_run_left_them(sf95c):
    Path("count.f95").write_text(DECLARATIONS + PROGRAMS["size through a file"][0] + END)
    counted(sf95c, "count.f95")
    assert Path("m.txt").read_text().split() == ["154"]


def test_counts_the_measured_part(sf95c):
    assert counted(sf95c, "steps.f95") == 6000 + 12 * 18000
    assert counted(sf95c, "steps.f95", "--measure", "mix") == 12 * 18000
    for part in ("mix", "steps.f95:10"):
        assert counted(sf95c, "steps.f95", "--measure", part, "--measure-count", 5) == 5 * 18000


def test_the_points_of_a_sweep_count_their_own_source_and_arguments(sf95c):
    Path("count.f95").write_text(
        "integer, parameter :: k = 1\nreal :: a(900) = 1\ncharacter(9) :: word\ncall getarg(1, word)\n"
        "read (word, *) m\ndo while (a(1) < 4 * k)\na(1:m) = a(1:m) + 1\nend do\nprint *, a(1)\nend\n")
    rows = sf95c.rows("count.f95", "--sweep", "args=100,900", "--sweep", "param.k=1,2",
                      "--sweep", "disable=none,streams")
    assert [int(row["flops.source"]) for row in rows] == [300, 300, 700, 700, 2700, 2700, 6300, 6300]


def test_a_stream_program_without_a_source_has_the_operations_executed(sf95c, root):
    example = root / "examples" / "saxpy.stream"
    assert sf95c.result(example)["flops"] == {"clusters": 8000, "host": 0, "source": 8000}
    assert "operations executed" in sf95c.said(example, "--simulate")


def test_counts_with_what_a_pipe_gave(sf95c):
    Path("count.f95").write_text(DECLARATIONS + "open (9, file='/dev/stdin', action='read')\ndo\n"
                                 "read (9, *, iostat=i) m\nif (i /= 0) exit\n"
                                 "a(1:m) = a(1:m) * 3\nend do" + END)
    for flags in ((), ("--check",)):
        assert counted(sf95c, "count.f95", *flags) == 123


def test_results_that_nothing_reads_back_are_not_computed_again(sf95c):
    Path("count.f95").write_text(DECLARATIONS + "open (9, file='m.txt')\nread (9, *) m\n"
                                 "a(1:m) = sqrt(b(1:m))\nwrite (10, *) a" + END)
    sf95c("count.f95", "-o", "count.stream")
    program, counting = Path("count.stream").read_text().split("\ncounting\n")
    assert "sqrt" in program and "sqrt" not in counting


def test_a_count_that_fails_is_said_to(sf95c, root):
    text = (root / "examples" / "saxpy.stream").read_text()
    Path("count.stream").write_text(text + 'counting\nprocedure main\nfail "lost"\nreturn\nend\n')
    said = sf95c.said("count.stream", "--simulate")
    assert "could not be counted" in said and "operations executed" in said
