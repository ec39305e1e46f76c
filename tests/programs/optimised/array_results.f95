! Functions whose results have a run-time size are inlined, and their results keep their values apart.
program array_results
  implicit none
  integer :: n, i
  integer, allocatable :: a(:), b(:,:)
  character(8) :: text = '300'
  read (text, *) n
  a = [(mod(i * 7, 31), i = 1, n)]
  do i = 1, 3
    a = mod(sums(a) + 2 * sums(sums(a)), 1001)  ! becomes: sums is inlined here
  end do
  b = outer(a(:9), sums(a(:20)))
  print *, sum(a), lbound(b), shape(b), sum(b), b(3,4), stars(mod(a(5), 9) + 1)
contains
  function sums(x) result(y)
    integer, intent(in) :: x(:)
    integer :: y(0:size(x)-1)
    y = x
    if (size(x) < 2) return
    y(1:) = y(1:) + x(:size(x)-1)
  end function sums

  function outer(x, y)
    integer, intent(in) :: x(:), y(:)
    integer :: outer(size(x), -3:size(y)-4), j
    do j = 1, size(y)
      outer(:,j-4) = x * y(j)
    end do
  end function outer

  function stars(count)
    integer, intent(in) :: count
    character(count) :: stars
    integer :: k
    do k = 1, count
      stars(k:k) = '*'
    end do
  end function stars
end program array_results
