! An element that an inner loop passes on in a register keeps its value once the exit has been taken.
program element_past_exit
  implicit none
  integer, parameter :: n = 381, m = 9
  integer :: a(n, m), v(m), q(n), left, i, j
  do j = 1, n
    a(j, :) = (/ (mod(i * j, 201), i = 1, m) /)
    q(j) = mod(7 * j, 255)
  end do
  print *, q(1)
  do j = 1, n                   ! becomes: each cluster runs the loops inside it in order
    do i = m, 1, -1
      v(i) = a(j, i)
    end do
    left = iand(v(m), 7)
    do i = 1, 39
      if (left <= 3) exit
      v(1) = q(j)
      left = left / 2
    end do
    do i = 1, m
      a(j, i) = a(j, i) + v(i)
    end do
  end do
  print *, sum(a, 1)
end program element_past_exit
