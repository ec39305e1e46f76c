! The index of a gather does not move with the inner loop, but comes from an array that the loop walks.
! flags: --disable unroll+distribution
program gather_in_an_inner_loop
  implicit none
  integer, parameter :: n = 400, m = 40
  integer :: a(m, n), weights(50), places(m), i, j
  a = reshape([(mod(7 * i, 23), i = 1, size(a))], shape(a))
  weights = [(i, i = 1, 50)]
  places = [(1 + mod(3 * i, 50), i = 1, m)]
  print *, a(1, 1)
  do j = 1, n
    do i = 1, m
      a(i, j) = a(i, j) + places(i)
    end do
    do i = 2, m
      a(i, j) = mod(a(i - 1, j) + a(i, j) + weights(places(6)), 23)
    end do
  end do
  print *, a(:, 3), a(:, n)
end program gather_in_an_inner_loop
