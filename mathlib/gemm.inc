  ! c = alpha a b + beta c, with a or b transposed if asked.
  ! If beta is zero, c is not read; if alpha is, a and b are not.
  subroutine mathlib_gemm(alpha, a, b, beta, c, transa, transb)
    real(wp), intent(in) :: alpha, a(:,:), b(:,:), beta
    real(wp), intent(inout) :: c(:,:)
    logical, intent(in), optional :: transa, transb
    real(wp) :: total(size(c,1),size(c,2)), weight
    integer :: m, n, k, i, j, l
    logical :: turns_a, turns_b

    turns_a = .false.
    turns_b = .false.
    if (present(transa)) turns_a = transa
    if (present(transb)) turns_b = transb
    m = merge(size(a,2), size(a,1), turns_a)
    k = merge(size(a,1), size(a,2), turns_a)
    n = merge(size(b,1), size(b,2), turns_b)
    l = merge(size(b,2), size(b,1), turns_b)
    if (l /= k .or. size(c,1) /= m .or. size(c,2) /= n) then
      write (0, '(6(a,i0))') 'gemm: the shapes must be m x k, k x n and m x n, but after any transposition a is ', &
        m, ' x ', k, ', b is ', l, ' x ', n, ' and c is ', size(c,1), ' x ', size(c,2)
      stop 1
    end if
    include 'product.inc'
  end subroutine mathlib_gemm

  ! The same with the letters of the BLAS: N, or T or C to transpose.
  subroutine gemm_by_letters(alpha, a, b, beta, c, transa, transb)
    real(wp), intent(in) :: alpha, a(:,:), b(:,:), beta
    real(wp), intent(inout) :: c(:,:)
    character, intent(in) :: transa
    character, intent(in), optional :: transb
    logical :: turns_a, turns_b

    turns_a = transposes(transa)
    turns_b = .false.
    if (present(transb)) turns_b = transposes(transb)
    call mathlib_gemm(alpha, a, b, beta, c, turns_a, turns_b)
  end subroutine gemm_by_letters

  subroutine gemm_by_second_letter(alpha, a, b, beta, c, transa, transb)
    real(wp), intent(in) :: alpha, a(:,:), b(:,:), beta
    real(wp), intent(inout) :: c(:,:)
    logical, intent(in), optional :: transa
    character, intent(in) :: transb
    logical :: turns_b

    turns_b = transposes(transb)
    call mathlib_gemm(alpha, a, b, beta, c, transa, turns_b)
  end subroutine gemm_by_second_letter

  logical function transposes(letter)
    character, intent(in) :: letter
    integer :: lower

    lower = ior(iachar(letter), 32)
    transposes = lower == iachar('t') .or. lower == iachar('c')
    if (.not. transposes .and. lower /= iachar('n')) then
      write (0, '(3a)') "gemm: transa and transb must be 'N', 'T' or 'C', not '", letter, "'"
      stop 1
    end if
  end function transposes
