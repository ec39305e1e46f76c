"""A rewrite that is made before the sizes are known must not lose when they turn out to be small."""

from pathlib import Path

CHOLESKY = """\
real, allocatable :: a(:, :)
read *, n, rounds
allocate (a(n, n))
do round = 1, rounds
  do j = 1, n
    do i = 1, n
      a(i, j) = 1.0 / (i + j)
    end do
    a(j, j) = n + round
  end do
  do j = 1, n
    do i = j, n
      s = a(i, j)
      do k = 1, j - 1
        s = s - a(i, k) * a(j, k)
      end do
      if (i == j) then
        a(j, j) = sqrt(s)
      else
        a(i, j) = s / a(j, j)
      end if
    end do
  end do
end do
print *, a(n, n)
end
"""

WALKS = """\
integer :: next(0:4999), steps, longest, seed
do i = 0, 4999
  next(i) = mod(i * 1237 + 71, 4999)
end do
seed = 1; longest = 0; where = 0
do i = 1, 667
  seed = mod(seed * 5 + 1, 4093)
  k = mod(i * 53 + seed, 5000)
  steps = 0
  do while (mod(k, 11) /= 0 .and. steps < 25)
    k = next(k)
    steps = steps + 1
  end do
  if (steps > longest) then
    longest = steps; where = i
  end if
end do
print *, longest, where
end
"""


def cycles_over(sf95c, baseline, text, stdin=""):
    Path("p.f95").write_text(text)
    ours, theirs = (sf95c.result("p.f95", "--machine", "ft64", *flags, stdin=stdin)
                    for flags in ([], baseline))
    return ours["cycles"] / theirs["cycles"]


def test_a_scalar_is_not_expanded_for_a_nest_that_the_host_runs(sf95c):
    assert cycles_over(sf95c, ["--host-only"], CHOLESKY, "8 30\n") < 1.05


def test_a_table_that_is_used_once_does_not_spoil_the_loops_beside_it(sf95c):
    assert cycles_over(sf95c, ["--host-only"], CHOLESKY, "100 1\n") < 0.3


def test_a_few_short_walks_do_not_load_more_microcode_than_they_are_worth(sf95c):
    assert cycles_over(sf95c, ["--direct"], WALKS) < 1.05
