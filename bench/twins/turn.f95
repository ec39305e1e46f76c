! A transposition.
! sizes: 64 200 512 1000
program turn
  implicit none
  integer :: i, j
  integer :: n
  real, allocatable :: a(:,:), b(:,:)
  read *, n
  allocate (a(n,n), b(n,n))
  do j = 1, n
    do i = 1, n
      a(i, j) = i - 2 * j
    end do
  end do
  b = transpose(a)
  print *, b(n, 2)
end program turn
