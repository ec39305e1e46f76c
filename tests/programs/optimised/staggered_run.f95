! Nests of different extents share one pass, in a loop that prints, one that may exit, and in none.
! flags: --check
! flags: --check --disable time-tiling
! flags: --check --set srf.size=8KiB
program staggered_run
  implicit none
  integer, parameter :: nx = 250, ny = 160
  real :: ex(nx, ny + 1), ey(nx + 1, ny), hz(nx, ny), gain, middle
  real, allocatable :: p(:, :), u(:, :), v(:, :)
  integer :: i, j, t, n
  character(8) :: text = '300'

  forall (i = 1:nx, j = 1:ny) hz(i,j) = iand(i * j, 63)
  ex = 0
  ey = 0
  do t = 1, 3
    ex(:,2:ny) = ex(:,2:ny) + 0.5 * (hz(:,2:) - hz(:,:ny-1))  ! becomes: share one pass
    gain = 0.25 * t
    ey(2:nx,:) = ey(2:nx,:) - gain * (hz(2:,:) - hz(:nx-1,:))
    middle = ey(100,80)
    hz = hz + 0.5 * (ex(:,2:) - ex(:,:ny) - ey(2:,:) + ey(:nx,:))
    print *, hz(17,90), middle, gain
  end do

  do t = 1, 9
    ex(:,2:ny) = ex(:,2:ny) + 0.5 * (hz(:,2:) - hz(:,:ny-1))  ! becomes: share one pass
    ey(2:nx,:) = ey(2:nx,:) - 0.5 * (hz(2:,:) - hz(:nx-1,:))
    hz = hz + 0.5 * (ex(:,2:) - ex(:,:ny) - ey(2:,:) + ey(:nx,:))
    if (hz(3,3) + t > 12) exit
  end do
  print *, t, sum(iand(int(8 * hz), 255)), sum(iand(int(8 * ex), 255)), sum(iand(int(8 * ey), 255))

  ! The second grid has rows that are too long for the rings.
  read (text, *) n
  do t = 1, 2
    allocate (p(n, 90000 / n), u(0:n, 90000 / n), v(n, 0:90000 / n))
    forall (i = 1:n, j = 1:size(p, 2)) p(i,j) = iand(i + 5 * j, 31)
    u = 1
    v = 2
    print *, p(n,2)
    call advance(p, u, v, n, size(p, 2))
    print *, sum(iand(int(8 * p), 255)), sum(iand(int(8 * u), 255)), sum(iand(int(8 * v), 255))
    deallocate (p, u, v)
    n = 20 * n
  end do
end program staggered_run

subroutine advance(p, u, v, n, m)
  implicit none
  integer :: n, m
  real :: p(n, m), u(0:n, m), v(n, 0:m)
  u(1:n-1,:) = u(1:n-1,:) - 0.5 * (p(2:,:) - p(:n-1,:))  ! becomes: share one pass
  v(:,1:m-1) = v(:,1:m-1) - 0.5 * (p(:,2:) - p(:,:m-1))
  p = p - 0.5 * (u(1:,:) - u(:n-1,:) + v(:,1:) - v(:,:m-1))
end subroutine advance
