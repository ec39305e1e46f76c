! A call that is not inlined changes the size of the next call's automatic arrays.
module sizes
  implicit none
  integer :: width = 4
contains
  recursive subroutine depth(k, d)
    integer, intent(in) :: k
    integer, intent(out) :: d
    d = 1
    if (k == 1) width = width + 1
    if (k == 1) return
    call depth(k / 2, d)
    d = d + 10
  end subroutine
  subroutine smooth(n, x)
    integer, intent(in) :: n
    integer, intent(inout) :: x(:)
    integer :: work(n), other(n), i
    do i = 1, n
      work(i) = i
      other(i) = 1000
    end do
    do i = 1, n
      x(i) = x(i) + work(n+1-i) + other(n+1-i)
    end do
  end subroutine
end module sizes

program call_changes_a_size
  use sizes
  implicit none
  integer :: a(220, 100), j, n
  a = 0
  call depth(1, n)
  do j = 1, 100
    call depth(j, n)
    call smooth(n, a(1:n, j))
  end do
  print *, sum(a)
  do j = 1, 100
    call depth(2, n)
    call smooth(width, a(:, j))
  end do
  print *, sum(a)
end program call_changes_a_size
