! All strips of a stream stay in the SRF at their planned length, so the host must not choose another.
! flags: --machine merrimac --set host.cycles_per_instruction=1 --set host.cycles_per_access=30 --set srf.cluster_buffers=3 --set memory.scheduler=row-first --set clusters.lrf_words=32
program slots_of_planned_strips
  implicit none
  integer :: n, i, j, k, f
  integer, allocatable :: a(:, :), w(:)
  read *, n
  allocate (a(-1:n+2, -1:n+2), w(-1:n+2))
  do j = -1, n + 2
    do i = -1, n + 2
      a(i, j) = iand(37 * i + 11 * j + i * j, 255)
    end do
    w(j) = iand(13 * j, 255)
  end do
  print *, a(1, 1)
  do k = n - 1, 1, -1
    f = w(k)
    do j = k, n
      f = iand(f - a(k, j) * a(j, k), 255)
    end do
    w(k) = iand(f + a(k, k), 255)
    do i = k - 1, 1, -1
      f = a(i, k)
      do j = n, k + 1, -1
        f = iand(f - a(i, j) * a(j, k), 255)
      end do
      a(i, k) = iand(f + a(k, k), 255)
    end do
  end do
  print *, a
  print *, w
end program slots_of_planned_strips
