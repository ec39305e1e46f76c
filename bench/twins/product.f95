! A matrix product.
! sizes: 32 64 100 200 256
program product
  implicit none
  integer :: i, j
  integer :: n
  real, allocatable :: a(:,:), b(:,:), c(:,:)
  read *, n
  allocate (a(n,n), b(n,n), c(n,n))
  do j = 1, n
    do i = 1, n
      a(i, j) = i + j
      b(i, j) = i - j
    end do
  end do
  c = matmul(a, b)
  print *, c(n, 2)
end program product
