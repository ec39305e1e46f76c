! The indices of these dummies could reach other arrays: one has no upper bound, and the others have gaps.
! flags: --disable inline
! flags: --disable inline+cloning
program indexed_dummies
  implicit none
  integer, parameter :: n = 3000
  type pair
    real :: g
    integer :: h
  end type
  type(pair) :: both(100)
  integer :: h(100), rows(2,100), k(n), b(n), i
  do i = 1, n
    k(i) = 1 + mod(i * 7, 100)
  end do
  h = 0
  b = 0
  both = pair(0, 0)
  rows = 3
  call scatter(n, k, b, h)
  print *, sum(h), sum(b)
  call tally(k, b, both%h, both%g)
  print *, sum(both%h), sum(both%g), sum(b)
  call look_up(k, b, rows(1,:), rows(2,:))
  print *, sum(rows), sum(b)
contains
  subroutine scatter(n, k, b, h)
    integer :: n, k(*), b(*), h(*), i
    do i = 1, n
      h(k(i)) = k(i)
      b(i) = b(i) + 5
    end do
  end subroutine

  subroutine tally(k, old, h, g)
    integer :: k(:), old(:), h(:), i
    real :: g(:)
    do i = 1, n
      old(i) = h(k(i))
      h(k(i)) = h(k(i)) + 1
    end do
    g = g + 1
  end subroutine

  subroutine look_up(k, b, table, other)
    integer :: k(:), b(:), table(:), other(:)
    other = other + 1
    b = table(k)
  end subroutine
end program
