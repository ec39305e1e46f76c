! The terms of a step overflow by themselves, but not from where the sum starts.
! flags: --set srf.size=16KiB --set host.cycles_per_instruction=5
program sum_from_far_below
  implicit none
  integer, parameter :: n = 200
  real :: u(n,n), v(n,n), terms(n,n), total, totals(9)
  integer :: i, j, step
  u = 1
  terms = 0
  terms(5,5) = 2.0**127
  terms(9,90) = 2.0**127
  do step = 1, 9
    total = -2.0**127
    do j = 2, n - 1
      do i = 2, n - 1
        v(i,j) = 0.5 * (u(i-1,j) + u(i,j+1))
        total = total + terms(i,j) * v(i,j)
      end do
    end do
    u(2:n-1,2:n-1) = v(2:n-1,2:n-1)
    totals(step) = total
  end do
  print *, totals
end program sum_from_far_below
