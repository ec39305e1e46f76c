! Banded systems on the lines of a grid, solved in work arrays that become one for each line.
! flags: --machine ft64
! flags: --set srf.cluster_buffers=5
module grid
  implicit none
  integer, parameter :: most = 14
  integer :: points(3), first, last
  integer :: u(3, 0:most, 0:most, 0:most), band(3, 4, 0:most), flux(3, 0:most), other(3, 0:most)
end module

program line_solvers
  use grid
  implicit none
  integer :: i
  read *, points, first, last
  u = reshape([(mod(i * 37, 101), i = 1, size(u))], shape(u))
  call solve
  print *, sum(u), u(:, 3, 4, 5)
  call differences
  print *, sum(u), u(:, 3, 4, 5)
end program

subroutine solve
  use grid
  implicit none
  integer :: i, j, k, m, f, n
  n = points(1) - 2
  do k = 1, points(3) - 2  ! becomes: each iteration of this loop gets its own copy of band
    do j = 1, points(2) - 2
      do i = 0, n + 1
        do m = 1, 4
          band(:, m, i) = u(:, i, j, k) + m
        end do
      end do
      do i = 0, points(1) - 3
        f = band(1, 2, i)
        band(:, 1, i+1) = iand(band(:, 1, i+1) - f * band(:, 3, i), 255)
        band(:, 2, i+2) = iand(band(:, 2, i+2) - f * band(:, 4, i), 255)
        band(:, 2, i+1) = iand(band(:, 2, i+1) + band(:, 1, i), 255)
        u(:, i+1, j, k) = iand(u(:, i+1, j, k) - f * u(:, i, j, k), 255)
      end do
      do i = n, 0, -1
        u(:, i, j, k) = iand(u(:, i, j, k) - band(:, 2, i) * u(:, i+1, j, k), 255)
      end do
    end do
  end do
end subroutine

! The first loop fills all that it reads. The second does not with this input, and so passes values on.
subroutine differences
  use grid
  implicit none
  integer :: i, j, k
  other = 5
  do k = 1, 12
    do j = 1, 12
      do i = 1, points(1)
        flux(:, i) = iand(3 * u(:, i, j, k), 255)
      end do
      do i = first, last
        u(:, i, j, k) = iand(u(:, i, j, k) + flux(:, i+1) - flux(:, i-1) + u(:, i-1, j, k), 255)
      end do
    end do
  end do
  do k = 1, 12
    do j = 1, 12
      do i = 1, last - 2
        other(:, i) = iand(5 * u(:, i, j, k), 255)
      end do
      do i = first, points(1) - 1
        u(:, i, j, k) = iand(u(:, i, j, k) + other(:, i+1) + u(:, i-1, j, k), 255)
        other(:, i+1) = u(:, i, j, k)
      end do
    end do
  end do
end subroutine
