! Two vectors are filled, and combined once.
! sizes: 1000 10000 100000 1000000
program triad
  implicit none
  integer :: i
  integer :: n
  real, allocatable :: a(:), b(:), c(:)
  read *, n
  allocate (a(n), b(n), c(n))
  do i = 1, n
    b(i) = i
    c(i) = n - i
  end do
  a = b + 3 * c
  print *, a(n/2), b(n), c(1)
end program triad
