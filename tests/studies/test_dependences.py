"""The stream program waits for all that it must, as the checker of .stream files judges."""

from pathlib import Path

SHARED_REGISTER = """\
program shared_register
  integer :: a(3000), b(3000), c(3000), i, step, total, start, same
  a = [(iand(i, 7), i = 1, 3000)]
  c = a
  start = a(5)
  same = a(13)
  do step = 1, 4
    total = start
    do i = 1, 3000
      total = total + a(i)
    end do
    if (total < 0) start = 0
    b = c(3000:1:-1) * same + start
    c = iand(b, 1023)
  end do
  print *, total, sum(c)
end program
"""


def test_a_sum_waits_for_the_kernel_whose_argument_it_starts_from(sf95c):
    """The register still holds the value, so the host skips the write that would have waited."""
    Path("shared.f95").write_text(SHARED_REGISTER)
    machine = ("--set", "microcontroller.registers=2")
    sf95c("shared.f95", *machine, "-o", "shared.stream")
    assert sf95c.result("shared.stream", *machine)["output"].split() == ["10505", "1606500"]
