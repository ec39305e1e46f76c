! Successive over-relaxation in red-black order, with rows that start where their parity says.
program red_black
  implicit none
  integer, parameter :: n = 300, steps = 40
  real :: u(n,n), f(n,n)
  integer :: i, j, step, colour
  forall (i = 1:n, j = 1:n) u(i,j) = mod(7 * i + j * j, 31)
  f = 0.01
  do step = 1, steps
    do colour = 0, 1
      do j = 2, n - 1
        do i = 2 + mod(j + colour, 2), n - 1, 2
          u(i,j) = u(i,j) + 1.5 * (0.25 * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) - f(i,j)) - u(i,j))
        end do
      end do
    end do
  end do
  print '(3es15.7)', u(2,2), u(n-1,n-1), u(7,n/2)
end program red_black
