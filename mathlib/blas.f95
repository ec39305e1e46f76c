! The BLAS routines that a program may call without defining them. Each body serves both precisions.

subroutine sgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
  implicit none
  integer, parameter :: wp = kind(1.0)
  character(*), parameter :: name = 'SGEMM '
  include 'blas_gemm.inc'
end subroutine sgemm

subroutine dgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
  implicit none
  integer, parameter :: wp = kind(1d0)
  character(*), parameter :: name = 'DGEMM '
  include 'blas_gemm.inc'
end subroutine dgemm

subroutine sgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy)
  implicit none
  integer, parameter :: wp = kind(1.0)
  character(*), parameter :: name = 'SGEMV '
  include 'blas_gemv.inc'
end subroutine sgemv

subroutine dgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy)
  implicit none
  integer, parameter :: wp = kind(1d0)
  character(*), parameter :: name = 'DGEMV '
  include 'blas_gemv.inc'
end subroutine dgemv

subroutine saxpy(n, alpha, x, incx, y, incy)
  implicit none
  integer, parameter :: wp = kind(1.0)
  include 'blas_axpy.inc'
end subroutine saxpy

subroutine daxpy(n, alpha, x, incx, y, incy)
  implicit none
  integer, parameter :: wp = kind(1d0)
  include 'blas_axpy.inc'
end subroutine daxpy

function sdot(n, x, incx, y, incy) result(total)
  implicit none
  integer, parameter :: wp = kind(1.0)
  include 'blas_dot.inc'
end function sdot

function ddot(n, x, incx, y, incy) result(total)
  implicit none
  integer, parameter :: wp = kind(1d0)
  include 'blas_dot.inc'
end function ddot

subroutine sscal(n, alpha, x, incx)
  implicit none
  integer, parameter :: wp = kind(1.0)
  include 'blas_scal.inc'
end subroutine sscal

subroutine dscal(n, alpha, x, incx)
  implicit none
  integer, parameter :: wp = kind(1d0)
  include 'blas_scal.inc'
end subroutine dscal

! A program may bring its own, as with any BLAS.
subroutine xerbla(name, argument)
  implicit none
  character(*), intent(in) :: name
  integer, intent(in) :: argument

  write (0, '(2a,i0,a)') trim(name), ': argument ', argument, ' is not valid'
  write (0, '(a)') "a letter must be 'N', 'T' or 'C', a size not negative, an increment not zero,", &
                   'and a leading dimension at least 1 and the number of rows'
  stop 1
end subroutine xerbla
