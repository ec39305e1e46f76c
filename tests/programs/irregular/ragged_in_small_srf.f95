! One version of the flat loop fits the SRF only with one copy of every buffer.
! flags: --set srf.size=4KiB --set srf.indexed=true
program ragged_in_small_srf
  implicit none
  integer, parameter :: rows = 150
  integer :: e(787), p(rows), first(rows + 1), i, j, k, s, again
  first(1) = 1
  do i = 1, rows
    first(i+1) = first(i) + mod(i * 7, 11)
  end do
  e = (/ (mod(i * 31, 900), i = 1, 787) /)
  print *, first(rows + 1)
  do again = 1, 2
    do i = 1, rows
      s = -1; k = 0
      do j = first(i) + 1, first(i+1) - 1
        if (e(j) > s) then; s = e(j); k = j; end if
      end do
      p(i) = mod(k, 500)
    end do
  end do
  print *, p, s, k
end program
