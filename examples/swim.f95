! A hump of water spreads over a periodic sea, with the library's swim. Its mass stays the same.
program sea
  use mathlib
  implicit none
  integer, parameter :: n = 96
  real, parameter :: spacing = 1e5, dt = 90  ! metres and seconds
  real :: u(n,n), v(n,n), p(n,n)             ! velocities, and the depth times g
  integer :: i, j

  u = 0
  v = 0
  forall (i = 1:n, j = 1:n) p(i,j) = 50000 + 10 * max(64 - (i - n/2)**2 - (j - n/2)**2, 0)
  call report('before')

  call swim(u, v, p, 20, dt, spacing, spacing)

  call report('after ')

contains

  subroutine report(when)
    character(*), intent(in) :: when

    print '(2a,f7.1,a,f7.3)', when, ': the top is at', maxval(p) - 50000, ', the mean at', sum(p - 50000) / n**2
  end subroutine report

end program sea
