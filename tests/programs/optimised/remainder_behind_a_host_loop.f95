! The host runs the j loop. An iteration of the last, narrow tile writes what a wide tile reads in the next j.
! flags: --set host.cycles_per_instruction=5 --set host.cycles_per_access=30 --machine ft64 --strip-size 200
program remainder_behind_a_host_loop
  implicit none
  integer, parameter :: n = 9
  integer :: a(0:n + 1, -1:11, -1:2 * n + 3), i, j, k
  a = reshape([(mod(i * i, 97), i = 1, size(a))], shape(a))
  do i = 1, n
    do j = 1, n
      do k = 1, n
        a(i, 10 - j, 20 - 2 * k) = iand((a(i, 11 - j, 18 - 2 * k) - 3 * a(i - 1, 10 - j, 20 - 2 * k) &
                                         - 3 * a(i, 10 - j, 20 - 2 * k)) / 11, 511)
      end do
    end do
  end do
  print *, sum(a)
end program remainder_behind_a_host_loop
