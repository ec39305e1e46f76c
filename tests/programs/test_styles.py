"""Harmless changes of style must not change what a program prints, or much change its cycles."""

import functools
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

MOST_SLOWDOWN = 1.25
ARRAYS = "a, b, c"
INNER_LOOP = r"^do i = (\d), (.*)\n(.*)\nend do"

# Each is the work of a program on three grids of n by n points. Whole numbers keep every sum exact.
NESTS = {
    "pointwise": """do j = 1, n
do i = 1, n
a(i,j) = b(i,j) * 0.25 + c(i,j)
end do
end do""",
    "stencil in time": """do t = 1, 12
do j = 2, n - 1
do i = 2, n - 1
b(i,j) = (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1)) * 0.25
end do
end do
do j = 2, n - 1
do i = 2, n - 1
a(i,j) = b(i,j)
end do
end do
end do""",
    "extreme": """top = 0
do j = 1, n
do i = 1, n
top = max(top, abs(a(i,j) - b(i,j) * 0.25))
end do
end do
c(1,1) = top""",
    "recurrence": """do j = 1, n
do i = 2, n
a(i,j) = a(i-1,j) * 0.25 + b(i,j)
end do
end do""",
    "product": """do j = 1, n
do t = 1, 24
do i = 1, n
c(i,j) = c(i,j) + a(i,t) * b(t,j)
end do
end do
end do""",
}


@dataclass(frozen=True)
class Program:
    work: str
    sizes: str = "integer, parameter :: n = 200"
    arrays: str = f"real, dimension(n,n) :: {ARRAYS}"
    start: str = ""
    end: str = ""
    procedures: str = ""

    def text(self):
        return f"""program styles
implicit integer (t)
real :: top
{self.sizes}
{self.arrays}
{self.start}
forall (i = 1:n, j = 1:n) a(i,j) = iand(i * j, 15)
forall (i = 1:n, j = 1:n) b(i,j) = iand(i + j, 7)
c = 1
{self.work}
print *, sum(iand(int(8 * (a + b + c)), 255))
{self.end}
{self.procedures}
end
"""


def in_a_subroutine(program, shape="n,n", last=""):
    procedure = (f"contains\nsubroutine work({ARRAYS})\nreal, dimension({shape}) :: {ARRAYS}\n"
                 f"{program.work}\n{last}\nend subroutine")
    return replace(program, work=f"call work({ARRAYS})", procedures=procedure)


def allocatable(program):
    return replace(program, arrays=f"real, dimension(:,:), allocatable :: {ARRAYS}",
                   start=f"{program.start}\nallocate (a(n,n), b(n,n), c(n,n))")


def size_that_is_read(program):
    return allocatable(replace(program, sizes="character(3) :: text = '200'", start="read (text, *) n"))


def edited(pattern, replacement):
    regex = re.compile(pattern, re.MULTILINE)
    return lambda program: replace(program, work=regex.sub(replacement, program.work))


def go_to_loops(program):
    labels = iter(range(10, 100, 10))

    def loop(found):
        label = next(labels)
        return f"i = {found[1]}\n{label} continue\n{found[3]}\ni = i + 1\nif (i <= {found[2]}) go to {label}"

    return edited(INNER_LOOP, loop)(program)


STYLES = {
    "subroutine": in_a_subroutine,
    "final return": lambda program: in_a_subroutine(program, last="return"),
    "assumed shape": lambda program: in_a_subroutine(program, shape=":,:"),
    "allocatable": allocatable,
    "size that is read": size_that_is_read,
    "common": lambda program: replace(program, arrays=f"{program.arrays}\ncommon /grids/ {ARRAYS}"),
    "division": edited(r"\* 0\.25", "/ 4"),
    "scalar between": edited(r"^(\w\(i,j\)) = (.*)", r"value = \2\n\1 = value"),
    "counters that are used": lambda program: replace(program, end="if (i + j < 0) print *, i"),
    "while": edited(INNER_LOOP, r"i = \1\ndo while (i <= \2)\n\3\ni = i + 1\nend do"),
    "go to": go_to_loops,
    "loops swapped": edited(r"^(do j = .*)\n(do i = .*)", r"\2\n\1"),
}


@functools.cache
def result_of(program):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "styles.f95")
        source.write_text(program.text())
        command = [os.environ["SF95C"], source, "--simulate", "-q", "--json", "-"]
        return json.loads(subprocess.check_output(command))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("nest", NESTS)
def test_a_style_costs_little(nest, style):
    plain = Program(NESTS[nest])
    styled = STYLES[style](plain)
    if styled == plain:
        pytest.skip("this nest has nothing that the style changes")
    assert result_of(styled)["output"] == result_of(plain)["output"]
    assert result_of(styled)["cycles"] <= MOST_SLOWDOWN * result_of(plain)["cycles"], styled.text()
