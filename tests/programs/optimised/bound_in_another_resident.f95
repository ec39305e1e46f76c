! Both arrays stay in the SRF, and an element of one decides whether the loop over the other runs.
program bound_in_another_resident
  implicit none
  integer :: a(500), b(500), i, k, t
  a = 0
  b = [(i, i = 1, 500)]
  do t = 1, 9
    a = iand(a + b, 1023)
    do k = 1, iand(a(t), 3)
      do i = 1, 500
        b(i) = iand(b(i) + 1, 1023)
      end do
    end do
    b = iand(b + t, 1023)
  end do
  print *, sum(b)
end program bound_in_another_resident
