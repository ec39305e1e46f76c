"""A procedure that is too long to inline still knows what its calls know of the variables in COMMON."""

from pathlib import Path

import pytest

# The loop streams only if `gap` is known, since a negative one would make it a recurrence.
PROGRAM = """\
integer :: a(5000), gap, tick
common gap, tick
a = [(i, i = 1, 5000)]
tick = 0
gap = 1
call long(a)
{between}
call long(a)
print *, a(100), tick
end

subroutine long(a)
integer :: a(5000), gap, tick
common gap, tick
do i = 3, 4990
  a(i) = a(i + gap) + 1
end do
call lend(gap)
""" + "tick = tick + gap\n" * 400 + """\
end

subroutine lend(k)
call show(k)
end

subroutine show(k)
if (k > 5) print *, k
end
"""


@pytest.mark.parametrize("between, printed", [("", "104 800"), ("gap = 2", "105 1200"), ("gap = -1", "100 0"),
                                              ("read *, gap", "100 0")])
def test_a_copy_assumes_only_what_all_its_calls_know(sf95c, between, printed):
    Path("p.f95").write_text(PROGRAM.format(between=between))
    assert sf95c("p.f95", "--simulate", stdin="-1").stdout.split() == printed.split()


def test_the_calls_share_one_copy_that_knows_the_variable(sf95c):
    Path("p.f95").write_text(PROGRAM.format(between=""))
    assert "too large to copy" in sf95c.said("p.f95", "--remarks")
    dump = sf95c("p.f95", "--emit", "ir").stdout
    assert dump.count("do i = 3, 4990") == 1 and "a(i+1)" in dump


def test_a_short_caller_of_a_long_procedure_is_inlined(sf95c):
    """Only there is it seen that a temporary in COMMON is dead, on which its loops' independence may rest."""
    source = PROGRAM.format(between="").replace("call long", "call short")
    Path("p.f95").write_text(source + "subroutine short(a)\ninteger :: a(5000)\ncall long(a)\nend\n")
    assert "too large to copy" not in sf95c.said("p.f95", "--remarks")
