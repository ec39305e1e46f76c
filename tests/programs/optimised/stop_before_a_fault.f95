! Only its STOP keeps the nest within bounds, so that cannot wait.
program stop_before_a_fault
  implicit none
  integer, allocatable :: a(:,:)
  integer :: i, j, n
  read *, n
  allocate (a(n, n))
  a = 1
  do j = 1, n + 1
    do i = 1, n
      if (j > n) then
        print *, 'too far', j
        stop
      end if
      a(i, j) = a(i, j) + i
    end do
  end do
  print *, sum(a)
end program stop_before_a_fault
