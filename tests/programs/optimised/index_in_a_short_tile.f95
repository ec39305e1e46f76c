! The last tile has one iteration, and the indices of its work array pass from one kernel to the next.
! flags: --strip-size 200 --set clusters.multipliers=3 --set srf.descriptors=9 --set host.cycles_per_instruction=5
program index_in_a_short_tile
  implicit none
  integer, parameter :: n = 49, m = 9
  integer :: b(2, n, m), c(2, n, m), w(m), i, j
  b = reshape([(mod(37 * i, 256), i = 1, size(b))], shape(b))
  c = 5
  print *, c(1, 1, 1)
  !$sf95 unroll(2)
  do j = 1, n
    w = 0
    do i = 1, m
      w(min(1 + b(1, j, i) / 16, m)) = iand(w(min(1 + b(1, j, i) / 16, m)) - 1, 255)
    end do
    do i = 1, m
      c(1, j, i) = iand(c(1, j, i) + w(i) + 3 * j, 255)
    end do
  end do
  print *, c(1, n, :)
end program index_in_a_short_tile
