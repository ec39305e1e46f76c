! Periodic grids on copies with ghost zones. A branch disturbs the halos now and then, which the next step
! must see. The loop over rows wraps too, but is no time loop.
! flags: --set srf.size=16KiB --set host.cycles_per_instruction=4 --check
program periodic_grids
  implicit none
  integer, parameter :: n = 70, m = 64
  integer :: u(0:n+1,0:m+1), v(n,m), w(n,m), weight(n), i, j, k, step, total
  u = reshape([(mod(i * i, 4001), i = 1, size(u))], shape(u))
  weight = [(mod(i, 5), i = 1, n)]
  do step = 1, 40  ! becomes: with ghost zones
    w = iand(u(0:n-1,0:m-1) + 3 * u(2:n+1,1:m) + u(1:n,2:m+1), 4095)
    u(1:n,1:m) = w
    u(:,0) = u(:,m)
    u(:,m+1) = u(:,1)
    u(0,:) = u(n,:)
    u(n+1,:) = u(1,:)
    if (mod(step, 17) == 0) then
      print *, u(:,0)
      u(0,5) = step
    end if
  end do
  print *, sum(u), u(0,:)

  v = w
  do step = 1, 30  ! becomes: with ghost zones
    total = 0
    do j = 1, m
      do i = 1, n
        k = i + 1
        if (k > n) k = 1
        w(i,j) = iand(v(k,j) * weight(k) + v(i,modulo(j - 3, m) + 1) + i * j, 4095)
        total = total + w(i,j)
      end do
    end do
    v = ieor(w, cshift(w, -1, 1))
    print *, total, v(1,m)
  end do
  print *, sum(v), sum(w)

  ! A flag that a row leaves must not see the ghosts.
  total = 0
  do step = 1, 12
    do j = 1, m
      k = 0
      do i = 1, n
        w(i,j) = iand(v(modulo(i, n) + 1, j) + 3 * v(i, modulo(j, m) + 1), 4095)
        if (w(i,j) > 4050) k = 1
      end do
      total = total + k
    end do
    v = w
  end do
  print *, total

  ! The counter of a halo's loop is read, and a branch that only a stale ghost would take is out of bounds.
  do step = 1, 12
    do k = 1, m
      u(0,k) = u(n,k)
    end do
    w = iand(u(0:n-1,1:m) + u(1:n,1:m), 4095)
    u(1:n,1:m) = w
    total = total + k
  end do
  v = 5
  do step = 1, 3 * n / 2
    do j = 1, m
      do i = 1, n
        w(i,j) = v(i,j) + 1
        if (v(mod(i, n) + 1, j) /= v(i,j)) w(i,j) = weight(step)
      end do
    end do
    v = w
  end do
  print *, total, sum(u), sum(v)
end program periodic_grids
