! A reduction that is fused with the copies around its call takes its terms from a shifted stream.
! flags: --set host.cycles_per_instruction=5 --set host.cycles_per_access=9 --strip-size 9
subroutine digest(n, m, a, y, s, u)
  implicit none
  integer :: n, m, a(0:m, 0:n), y(0:n), s, u, i, j
  do j = 1, n
    u = s
    do i = 1, m
      s = max(s, a(i, j))
    end do
    s = ieor(u, y(j))
  end do
end subroutine

program shifted_terms
  implicit none
  type pair
    integer :: spacer, y
  end type
  type cell
    integer :: a
    real(8) :: spacer
  end type
  type(pair) :: pairs(0:70)
  type(cell) :: cells(0:3, 0:70)
  integer :: j, s, u, step
  pairs = (/ (pair(j, mod(j * 37, 256)), j = 0, 70) /)
  cells = cell(5, 1d0)
  s = 0
  print *, pairs(3), cells(1, 1)%a
  do step = 1, 3
    call digest(70, 3, cells%a, pairs%y, s, u)
  end do
  print *, s, pairs%y, cells%a
end program shifted_terms
