! Two references of a column move as one record, across the element that the host's last iteration stored.
! flags: --check --strip-size 408 --set host.cycles_per_instruction=9
program record_between_stores
  implicit none
  integer, parameter :: n = 129, m = 300
  integer :: a(m+3,n), q(n), i, j
  a = reshape([(mod(i * i, 97), i = 1, size(a))], shape(a))
  q = a(7,:)
  do j = 1, n
    do i = m, 1, -2
      if (q(j) > 42) then
        q(j) = a(i,j)
      else
        a(i,j) = iand(3 * a(i+3,j) + j, 255)
      end if
    end do
  end do
  print *, sum(a), sum(q)
end program record_between_stores
