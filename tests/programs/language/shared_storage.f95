! COMMON, EQUIVALENCE and BLOCK DATA, with units that see the same bytes in different ways.
block data start
  integer :: counts(3)
  character(4) :: name
  common /state/ counts, scale /words/ name
  data counts /1, 2, 3/, scale /0.5/, name /'abcd'/
end block data

subroutine bump
  common /state/ first, n2, n3, scale
  integer first
  character :: letters(4)
  common /words/ letters
  common flat(6)
  save /state/
  first = first + n2 * n3
  scale = scale * flat(5)
  letters(2) = 'X'
end subroutine

subroutine recurrence
  real :: a(200), b(200)
  equivalence (a(2), b(1))
  a = 1
  do i = 1, 199
    b(i) = a(i) + 1
  end do
  print *, a(200)
  b(1:199) = 2 * a(1:199)
  print *, a(1:4)
end subroutine

program shared_storage
  integer :: counts(3), bits, halves(2)
  character(4) :: name
  character(2) :: tail
  real(8) :: wide
  complex :: z
  common /state/ counts, scale /words/ name // grid(2, 3)
  dimension parts(2), second(2)
  equivalence (x, bits), (wide, halves), (z, parts), (grid(1, 2), second), (name(3:4), tail)

  grid = reshape((/ (real(i), i = 1, 6) /), (/ 2, 3 /))
  call bump
  print *, counts, scale, name, tail, second
  x = 1
  bits = bits + 2**23
  wide = -2
  z = (3, 4)
  parts(2) = parts(1) + parts(2)
  print *, x, bits, halves, aimag(z)
  call recurrence
end program
