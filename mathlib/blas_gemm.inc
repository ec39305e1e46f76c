  character, intent(in) :: transa, transb
  integer, intent(in) :: m, n, k, lda, ldb, ldc
  real(wp), intent(in) :: alpha, a(lda,*), b(ldb,*), beta
  real(wp), intent(inout) :: c(ldc,*)
  real(wp) :: total(m,n), weight
  integer :: letter_a, letter_b, invalid, i, j, l
  logical :: turns_a, turns_b

  letter_a = ior(iachar(transa), 32)
  letter_b = ior(iachar(transb), 32)
  turns_a = letter_a == iachar('t') .or. letter_a == iachar('c')
  turns_b = letter_b == iachar('t') .or. letter_b == iachar('c')
  invalid = 0
  if (ldc < max(1, m)) invalid = 13
  if (ldb < max(1, merge(n, k, turns_b))) invalid = 10
  if (lda < max(1, merge(k, m, turns_a))) invalid = 8
  if (k < 0) invalid = 5
  if (n < 0) invalid = 4
  if (m < 0) invalid = 3
  if (.not. turns_b .and. letter_b /= iachar('n')) invalid = 2
  if (.not. turns_a .and. letter_a /= iachar('n')) invalid = 1
  if (invalid /= 0) then
    call xerbla(name, invalid)
    return
  end if
  if ((alpha == 0 .or. k == 0) .and. beta == 1) return
  include 'product.inc'
