  ! Solves a x = b from the guess in x, until no element of x changes by more than the tolerance.
  subroutine mathlib_jacobi(a, b, x, max_steps, tolerance, steps)
    real(wp), intent(in) :: a(:,:), b(:), tolerance
    real(wp), intent(inout) :: x(:)
    integer, intent(in) :: max_steps
    integer, intent(out), optional :: steps
    real(wp) :: diagonal(size(b)), residual(size(b)), next, change
    integer :: n, i, j, step

    n = size(b)
    if (size(a,1) /= n .or. size(a,2) /= n .or. size(x) /= n) then
      write (0, '(4(a,i0))') 'jacobi: a must be square, and b and x as long as its side, but a is ', &
        size(a,1), ' x ', size(a,2), ', b has ', n, ' elements and x ', size(x)
      stop 1
    end if
    if (present(steps)) steps = 0
    if (n == 0) return

    do i = 1, n
      diagonal(i) = a(i,i)
    end do
    if (any(diagonal == 0)) then
      write (0, '(a)') 'jacobi: a has a zero on its diagonal; reorder its rows so that it has none'
      stop 1
    end if

    do step = 1, max_steps
      residual = b
      do j = 1, n
        do i = 1, n
          residual(i) = residual(i) - a(i,j) * x(j)
        end do
      end do
      change = 0
      do i = 1, n
        next = x(i) + residual(i) / diagonal(i)
        change = max(change, merge(abs(next - x(i)), huge(next), abs(next) <= huge(next)))  ! NaN never settles
        x(i) = next
      end do
      if (present(steps)) steps = step
      if (change <= tolerance) exit
    end do
  end subroutine mathlib_jacobi
