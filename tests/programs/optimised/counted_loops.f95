! Loops that count by hand become DO loops, so each cluster can run one.
program counted_loops
  implicit none
  integer, parameter :: m = 30, n = 600
  real :: a(m,n), w(m), top(n), s
  integer :: j, k, low, none

  forall (k = 1:m, j = 1:n) a(k,j) = mod(7 * j + 3 * k, 11)
  low = 1
  none = huge(0)
  print *, a(1,1)
  do j = 1, n  ! becomes: each cluster runs the loops inside it in order
    k = 1
    s = 0
    do while (k <= m)
      s = 0.5 * s + a(k,j)
      w(k) = s
      k = k + 1
    end do
    top(j) = w(m) + w(3)
  end do
  print *, k, top(1), top(n)

  do j = 1, n
    k = m
    do while (k > low)
      s = 0.25 * a(k,j)
      k = k - 1
      a(k,j) = s + a(k,j)
    end do
  end do
  print *, k, a(1,5), a(2,n)

  ! One past this bound would overflow.
  k = 5
  do while (k > none)
    k = k - 1
  end do
  print *, k

  ! A CYCLE skips the step, and the bound moves.
  k = 1
  s = 0
  do while (k <= m)
    s = s + 1
    if (s < 4) cycle
    k = k + 1
  end do
  do while (low <= k)
    k = k - 2
    low = low + 1
  end do
  print *, s, k, low
end program counted_loops
