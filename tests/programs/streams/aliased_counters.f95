! A counter is read under another name.
! flags: --disable inline
module counting
  integer, target :: m
  integer, pointer :: to_m
  integer :: plain
contains
  integer function now()
    now = to_m + plain
  end function
end module

program aliased_counters
  use counting
  implicit none
  integer, parameter :: n = 900
  integer, target :: k, unseen
  integer, pointer :: p
  integer :: y(n), z(n), t(n,6), s(3,n), i, j, e, twin, row(3), place, c, d
  equivalence (e, twin), (row(2), place)
  common /indices/ c, d

  k = -1
  p => k
  do k = 1, n
    y(k) = p
  end do
  do i = 1, n
    z(i) = p + y(i)
  end do
  call show
  do k = 1, 6
    do i = 1, n
      t(i,k) = p * i
    end do
  end do
  do i = 1, n
    do k = 1, 3
      s(k,i) = p + i
    end do
  end do
  print *, sum(t), sum(s), k
  do k = n, 1, -3
    if (p < 100) exit
    y(p) = 7
  end do
  print *, k, p
  p => unseen
  unseen = 5
  do k = 1, n
    z(k) = p + k
  end do
  call show

  do e = 1, n
    y(e) = twin
  end do
  row = 1
  do place = 1, n
    z(place) = row(2) + row(1)
  end do
  call show
  do i = 1, n
    do e = 1, 3
      s(e,i) = twin * i
    end do
  end do
  print *, sum(s), twin, row

  to_m => m
  do m = 1, 6
    do plain = 1, n
      t(plain,m) = now()
    end do
  end do
  do d = 1, n
    y(d) = second_index()
  end do
  do j = 1, n
    z(j) = hosts()
  end do
  print *, sum(t)
  call show

  call through_targets(k, k)
  call through_dummies(i, i)
  call through_dummies(row(2), place)
  call with_array(row(1), row)
  call with_block(d)
  print *, k, i, row, d
contains
  subroutine show
    print *, y(1), y(2), y(n), sum(y), z(1), z(n), sum(z)
  end subroutine

  integer function second_index()
    integer :: both(2)
    common /indices/ both
    second_index = both(2)
  end function

  integer function hosts()
    hosts = 2 * j
  end function

  subroutine through_targets(a, b)
    integer, target :: a, b
    do a = 1, n
      y(a) = 3 * b
    end do
    call show
  end subroutine

  subroutine through_dummies(a, b)
    integer :: a, b
    do a = 1, n
      z(a) = 5 * b
    end do
    call show
  end subroutine

  subroutine with_array(a, v)
    integer :: a, v(3)
    do a = 1, n
      y(a) = v(1) - v(3)
    end do
    call show
  end subroutine

  subroutine with_block(a)
    integer :: a
    do d = 1, n
      z(d) = a
    end do
    call show
  end subroutine
end program
