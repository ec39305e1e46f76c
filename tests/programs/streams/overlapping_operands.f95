! An array statement reads its scalar operands once, even if it then writes them under another name.
module operands
  integer :: shared(600)
contains
  subroutine by_scalar(k, x)
    integer :: k, x(500)
    x = x + k
    where (x > 0) x = 2 * x - k
  end subroutine

  subroutine by_value(k, x)
    integer, intent(in) :: k
    integer :: x(:, :)
    x = x + k
    x(:, 2) = x(:, 2) * k
  end subroutine

  subroutine by_element(x, y, j)
    integer :: x(500), y(500), j
    x = x + y(j)
  end subroutine

  subroutine by_module(k)
    integer :: k
    shared(1:500) = shared(1:500) - k
  end subroutine
end module

program overlapping_operands
  use operands
  integer :: a(600), m(40, 20), i, at
  a = [(i, i = 1, 600)]
  shared = a
  m = 3
  call by_scalar(a(7), a)
  call by_value(m(5, 2), m)
  call by_element(a, a, 9)
  call by_module(shared(30))
  do at = 100, 550, 450
    call by_scalar(a(at), a)
    call by_element(a(3), a(at / 10), at / 100)
    call by_value(m(at / 50, at / 40), m(:, :10))
  end do
  print *, sum(a), a(1:600:50)
  print *, sum(m), m(1:40:5, 2)
  print *, sum(shared), shared(1:600:50)
end program
