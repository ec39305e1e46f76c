! Wavefronts with a vector and a matrix at each point.
! flags: --machine ft64
! flags: --set clusters.count=4 --set srf.cluster_buffers=16
program block_sweeps
  implicit none
  integer, parameter :: n = 61, m = 37
  integer :: v(3, 0:n, 0:m), a(3, 3, 0:n, 0:m), t(3), i, j, k
  complex :: z(0:n, 0:m)

  v = reshape([(mod(i * 37, 101), i = 1, size(v))], shape(v))
  a = reshape([(mod(i * 7, 5), i = 1, size(a))], shape(a))
  z = cmplx(v(1, :, :), v(2, :, :))

  do j = 1, m  ! becomes: it is skewed into a wavefront
    do i = 1, n
      do k = 1, 3
        t(k) = v(k, i, j) + sum(a(k, :, i, j) * (v(:, i-1, j) + v(:, i, j-1)))
      end do
      v(:, i, j) = iand(t, 255)
    end do
  end do
  print *, sum(v), v(:, n, m)

  do j = m - 1, 0, -1  ! becomes: it is skewed into a wavefront
    do i = n - 1, 1, -1
      v(1, i, j) = iand(v(3, i+1, j) + v(2, i, j+1) + v(1, i-1, j), 255)
      if (v(1, i, j) > 99) v(2, i, j) = v(1, i+1, j+1)
      v(3, i, j) = iand(v(3, i+1, j) + v(2, i, j), 255)
    end do
  end do
  print *, sum(v), v(:, 1, 0)

  do j = 1, m  ! becomes: it is skewed into a wavefront
    do i = 1, n
      z(i, j) = z(i, j) + (0.25, 0.5) * (z(i-1, j) - z(i, j-1))
    end do
  end do
  print *, z(n, m), z(9, 9)

  do j = 1, m  ! becomes: it is skewed into a wavefront
    do i = 1, n
      v(2, i, j) = iand(v(2, i-1, j) + v(2, i, j-1) + v(1, i, j-1) + v(3, i-1, j), 255)
    end do
  end do
  print *, sum(v), v(:, n, m)
end program
