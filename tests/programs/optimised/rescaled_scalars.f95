! A scalar that is computed from itself just before an inner loop must not be computed again in each iteration.
program rescaled_scalars
  implicit none
  integer :: a(200, 40), i, j, t, u
  real :: x(200, 40), norm
  a = reshape((/ (mod(i * 37, 101), i = 1, size(a)) /), shape(a))
  x = real(mod(a, 4))
  do j = 1, 40
    t = sum(a(:, j))
    t = t / 200
    do i = 1, 200
      a(i, j) = a(i, j) - t
    end do
  end do
  print *, sum(a), a(1:3, 1), a(200, 40)
  do j = 1, 40
    norm = sum(x(:, j)**2)
    norm = sqrt(norm)
    x(:, j) = x(:, j) / norm
  end do
  print *, x(1:3, 1), x(200, 40)
  do j = 1, 40
    t = j
    u = t + 1
    t = 2 * t + u
    do i = 1, 200
      a(i, j) = a(i, j) + t * u
    end do
  end do
  print *, sum(a), a(1:3, 1), a(200, 40)
end program rescaled_scalars
