! An element of an assumed-size array that the loop never reads may lie outside memory.
program wild_invariant
  implicit none
  integer, parameter :: n = 3000
  real :: x(n), y(n)
  integer :: i, k, trial
  x = [(0.5 * i, i = 1, n)]
  do trial = 1, 3
    y = 1
    k = merge(7, merge(-400000000, 400000000, trial == 2), trial == 1)
    call pick(x, y, n, k, merge(0.0, 1e9, trial == 1), 1)
    print *, y(1), y(n)
  end do
contains
  recursive subroutine pick(x, y, n, k, least, depth)
    integer :: n, k, i, depth
    real :: x(*), y(n), least
    if (depth > 0) call pick(x, y, n, k, least, depth - 1)
    do i = 1, n
      if (x(i) > least) y(i) = y(i) + x(k)
    end do
  end subroutine
end program
