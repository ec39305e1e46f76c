! A scalar that is an element by another name ties the statements that use either.
program scalar_names_an_element
  implicit none
  integer, parameter :: n = 192
  integer, target :: v(n), a(n, n)
  integer, pointer :: q
  integer :: u(n), tenth, first(n+1), i, j, ii, jj, s
  equivalence (tenth, u(10))
  u = 1
  do j = 1, n
    do i = 1, n
      a(i, j) = tenth + i
    end do
    u(j) = j + 5
  end do
  print *, sum(a), sum(u)

  q => a(20, 3)
  do jj = 1, n, 16
    do ii = 1, n, 16
      do j = jj, jj + 15
        do i = ii, ii + 15
          a(i, j) = q + 1
        end do
      end do
    end do
  end do
  print *, sum(a)

  first = (/ (1 + 20 * i + mod(i, 7), i = 0, n) /)
  v = 1
  q => v(10)
  do i = 1, n
    s = q
    do j = first(i), first(i+1) - 1
      s = s + mod(j, 11)
    end do
    v(i) = s
  end do
  print *, sum(v)
end program scalar_names_an_element
