  character, intent(in) :: trans
  integer, intent(in) :: m, n, lda, incx, incy
  real(wp), intent(in) :: alpha, a(lda,*), x(*), beta
  real(wp), intent(inout) :: y(*)
  real(wp) :: factor(max(m,n)), total(max(m,n)), weight
  integer :: letter, invalid, terms, sums, first_x, first_y, i, j
  logical :: turns

  letter = ior(iachar(trans), 32)
  turns = letter == iachar('t') .or. letter == iachar('c')
  invalid = 0
  if (incy == 0) invalid = 11
  if (incx == 0) invalid = 8
  if (lda < max(1, m)) invalid = 6
  if (n < 0) invalid = 3
  if (m < 0) invalid = 2
  if (.not. turns .and. letter /= iachar('n')) invalid = 1
  if (invalid /= 0) then
    call xerbla(name, invalid)
    return
  end if
  if (m == 0 .or. n == 0 .or. (alpha == 0 .and. beta == 1)) return

  terms = merge(m, n, turns)
  sums = merge(n, m, turns)
  first_x = 1 + max(-incx, 0) * (terms - 1)
  first_y = 1 + max(-incy, 0) * (sums - 1)
  weight = merge(sign(0.0_wp, -1.0_wp), alpha, alpha == 0)  ! to add -0 changes no bit
  total(:sums) = 0
  if (alpha /= 0) then
    do i = 1, terms
      factor(i) = x(first_x + (i-1) * incx)
    end do
    if (turns) then
      do j = 1, n
        do i = 1, m
          total(j) = total(j) + a(i,j) * factor(i)
        end do
      end do
    else
      do j = 1, n
        do i = 1, m
          total(i) = total(i) + a(i,j) * factor(j)
        end do
      end do
    end if
  end if
  if (beta == 0) then
    do i = 1, sums
      y(first_y + (i-1) * incy) = weight * total(i) + 0  ! which makes 0 of -0
    end do
  else
    do i = 1, sums
      y(first_y + (i-1) * incy) = weight * total(i) + beta * y(first_y + (i-1) * incy)
    end do
  end if
