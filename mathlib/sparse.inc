  ! y becomes A x. Row i of A has the entries first(i) to first(i+1) - 1 of column and value.
  subroutine mathlib_spmv(first, column, value, x, y)
    integer, intent(in) :: first(:), column(:)
    real(wp), intent(in) :: value(:), x(:)
    real(wp), intent(out) :: y(:)

    call require_size('spmv', 'first', size(first), size(y) + 1)
    call require_room('spmv', 'column', size(column), first(size(first)) - 1)
    call require_room('spmv', 'value', size(value), first(size(first)) - 1)
    call multiply_rows(first, column, value, x, y)
  end subroutine mathlib_spmv

  subroutine multiply_rows(first, column, value, x, y)
    integer, intent(in) :: first(:), column(:)
    real(wp), intent(in) :: value(:), x(:)
    real(wp), intent(out) :: y(:)
    real(wp) :: total
    integer :: i, k

    do i = 1, size(y)
      total = 0
      do k = first(i), first(i+1) - 1
        total = total + value(k) * x(column(k))
      end do
      y(i) = total
    end do
  end subroutine multiply_rows

  ! Conjugate gradients for A x = b, from the x that is given, until the residual is at most tolerance times b
  ! in length. iterations is the most to take, and becomes the number taken.
  subroutine mathlib_cg(first, column, value, b, x, tolerance, iterations, residual)
    integer, intent(in) :: first(:), column(:)
    real(wp), intent(in) :: value(:), b(:), tolerance
    real(wp), intent(inout) :: x(:)
    integer, intent(inout) :: iterations
    real(wp), intent(out), optional :: residual
    real(wp) :: r(size(b)), p(size(b)), q(size(b)), bb, rr, last_rr, curvature
    integer :: taken

    call require_size('cg', 'x', size(x), size(b))
    call require_size('cg', 'first', size(first), size(b) + 1)
    call require_room('cg', 'column', size(column), first(size(first)) - 1)
    call require_room('cg', 'value', size(value), first(size(first)) - 1)
    call multiply_rows(first, column, value, x, q)
    r = b - q
    p = r
    bb = dot_product(b, b)
    if (bb == 0) bb = 1
    rr = dot_product(r, r)
    do taken = 0, iterations - 1
      if (rr <= tolerance**2 * bb) exit
      call multiply_rows(first, column, value, p, q)
      curvature = dot_product(p, q)
      if (.not. curvature > 0) exit
      x = x + rr / curvature * p
      r = r - rr / curvature * q
      last_rr = rr
      rr = dot_product(r, r)
      p = r + rr / last_rr * p
    end do
    iterations = taken
    if (present(residual)) residual = sqrt(rr / bb)
  end subroutine mathlib_cg
