! A matrix is updated by a product of twelve terms, as in a blocked factorisation.
program lowrank
  implicit none
  integer, parameter :: n = 320, rank = 12
  real :: c(n,n), u(n,rank), v(n,rank)
  integer :: i, j, k

  forall (i = 1:n, j = 1:n) c(i,j) = i - j
  forall (i = 1:n, k = 1:rank)
    u(i,k) = iand(i + k, 7)
    v(i,k) = iand(i * k, 3)
  end forall
  do j = 1, n
    do k = 1, rank
      do i = 1, n
        c(i,j) = c(i,j) - u(i,k) * v(j,k)
      end do
    end do
  end do
  print *, c(1,1), c(77,3), c(n,n)
end program lowrank
