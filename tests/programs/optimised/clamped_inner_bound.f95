! The hull of the inner loop ends at the nearer of its two limits, and so within the arrays.
program clamped_inner_bound
  implicit none
  integer, parameter :: n = 400, m = 9
  integer :: a(m,n), v(m), j, k
  a = 0
  v = [(k * k, k = 1, m)]
  do j = 1, n  ! becomes: each cluster runs the loops inside it in order
    a(1,j) = j
    do k = 2, min(j, m)
      a(k,j) = v(k) + a(k-1,j)
    end do
  end do
  print *, sum(a)
end program clamped_inner_bound
