! Swapped pointers and COMMON arrays stream. Where pointers turn out to overlap, the order of the source holds.
! expect: streamed_fraction >= 0.8
program aliases
  implicit none
  integer, parameter :: n = 3000
  real, target :: a(n), b(n)
  real, pointer :: old(:), new(:), swap(:)
  real :: c(n), d(n), both(2 * n)
  common /work/ c, d
  equivalence (both, c), (both(n + 1), d)
  integer :: i, step
  do i = 1, n
    a(i) = mod(i * i, 13)
    c(i) = mod(i, 3)
  end do
  b = a
  old => a
  new => b
  do step = 1, 9
    if (step == 9) new => old
    do i = 2, n - 1
      new(i) = 0.25 * (old(i - 1) + 2 * old(i) + old(i + 1))
    end do
    swap => old; old => new; new => swap
  end do
  d = c + old
  both(n - 1:n + 2) = d(4:1:-1)
  print *, a(2:4), b(n - 1), c(n), d(1:3)
end program
