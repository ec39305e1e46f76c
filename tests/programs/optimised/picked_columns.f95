! Columns that an index list picks, with a recurrence down each.
! flags: --set clusters.count=1
! flags: --machine ft64
program picked
  implicit none
  integer, parameter :: levels = 40, columns = 3000, active = 1001
  real :: t(levels, columns), flux(levels, columns), total(active)
  integer :: list(active), j, k, c
  do j = 1, columns
    do k = 1, levels
      t(k, j) = mod(j * k, 17)
      flux(k, j) = 0.25 * mod(j + k, 5)
    end do
  end do
  do j = 1, active
    list(j) = 1 + mod(j * 7, columns)
  end do
  !$sf95 independent
  do j = 1, active   ! becomes: as a slice for each cluster, by index
    c = list(j)
    total(j) = t(1, c)
    do k = 2, levels
      t(k, c) = 0.5 * t(k-1, c) + flux(k, c)
      total(j) = 0.9 * total(j) + t(k, c)
    end do
  end do
  print *, t(40, 8), t(40, 9), t(17, 2999), total(1), total(active)
end program picked
