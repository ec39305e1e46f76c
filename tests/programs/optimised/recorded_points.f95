! Each step of a tiled loop records points of its fields, which the host gets from a log.
! flags: --check
! flags: --check --set srf.size=16KiB --set host.cycles_per_instruction=5
! flags: --check --machine ft64
! flags: --check --set clusters.count=1 --set srf.block_words=8
program recorded_points
  implicit none
  integer, parameter :: nx = 150, ny = 60, steps = 14
  integer :: a(0:nx+1, 0:ny+1), b(0:nx+1, 0:ny+1), g(22, 20, 18), h(22, 20, 18)
  integer :: before(steps), between(steps), after(2, steps), seldom(steps / 4), counts(0:3)
  integer :: i, j, k, t, top, total

  forall (i = 0:nx+1, j = 0:ny+1) a(i,j) = iand(7 * i + 131 * j, 1023)
  counts = 0
  top = 0
  total = 0
  !$sf95 tile(4)
  do t = 1, steps  ! becomes: each step logs a(1,1), b(149,30), a(75,31)
    before(t) = a(1,1)
    b(1:nx,1:ny) = iand(a(0:nx-1,1:ny) + a(2:nx+1,1:ny) + 3 * a(1:nx,0:ny-1) + a(1:nx,2:ny+1), 1023)
    between(t) = b(149,30) - a(75,31)
    a(1:nx,1:ny) = b(1:nx,1:ny)
    after(1,t) = a(75,31)
    a(75,31) = a(75,31) + t
    after(2,t) = a(75,31) * a(nx+1,ny+1)
    if (mod(t, 4) == 0) seldom(t / 4) = a(nx,ny)
    if (a(33,2) > top) top = a(33,2)
    counts(iand(a(64,9), 3)) = counts(iand(a(64,9), 3)) + 1
  end do
  print *, before, between, after, seldom, counts, top, sum(a)

  forall (i = 1:22, j = 1:20, k = 1:18) g(i,j,k) = iand(i + 37 * j + 101 * k, 255)
  !$sf95 tile(2)
  do t = 2 * steps, 1, -2  ! becomes: each step logs g(11,19,2)
    h = g
    g(2:21,2:19,2:17) = iand(h(:20,2:19,2:17) + h(2:21,3:,2:17) + h(2:21,:18,3:) + h(2:21,2:19,:16), 255)
    total = 3 * iand(total, 65535) + g(11,19,2)
  end do
  print *, total, t
end program recorded_points
