! Complex constants, arithmetic, intrinsics, arguments and results, in both kinds.
program complex_numbers
  implicit none
  complex, parameter :: i1 = (0.0, 1.0), table(2) = (/ (1, 2), (3.5, -4) /)
  complex :: a, b, v(4), m(2, 2)
  complex(8) :: d
  double complex :: e
  complex*16 :: f = (1d0, -2d0)
  real :: x
  integer :: k
  data b /(0.25, -3.0)/

  x = 1.5
  a = cmplx(x, -2 * x)
  call show(a + b); call show(a - b); call show(a * b); call show(a / b); call show(b / a)
  call show(-a); call show(a * x); call show(x / a); call show(2 - a); call show(a * i1)
  call show(a**2); call show(a**5); call show(conjg(a)); call show(table(2))
  k = -3
  call show(a**k); call show(a**x); call show(x**b); call show(a**b)
  call show(sqrt(a)); call show(sqrt(-a)); call show(exp(a)); call show(log(a)); call show(sin(a))
  call show(cos(a))
  print '(5f11.4)', abs(a), real(a), aimag(a), a%re, b%im
  print *, a == b, a /= b, a == cmplx(1.5, -3), cmplx(x) == x, int(a), kind(f)
  d = a
  e = dcmplx(x, 1d0) * dconjg(f) + d
  print '(5f14.9)', dble(e), dimag(e), cdabs(e), dreal(e / f), aimag(cmplx(1, 3, 8) / 3)
  x = a
  a%im = 7
  call show(a)
  v = (/ (cmplx(k, k * k), k = 1, 4) /)
  m = reshape(v, (/ 2, 2 /))
  call show(sum(v)); call show(product(v)); call show(dot_product(v, v(4:1:-1)))
  m = matmul(m, transpose(m))
  call show(m(1, 2))
  v = v * conjg(v(4:1:-1))
  where (real(v) > 20) v = 0
  print '(8f8.1)', real(v), aimag(v)
  call swap(v(1), v(2))
  call show(twice(v(1))); call show(merge(a, b, x > 0))
  print '(4f8.1)', transfer(v(1:2), (/ 0.0 /))
  a = cmplx(aimag(a), real(a))
  call show(a)
contains
  subroutine show(z)
    complex, intent(in) :: z
    print '(2f12.4)', real(z), aimag(z)
  end subroutine
  subroutine swap(p, q)
    complex :: p, q, t
    t = p; p = q; q = t
  end subroutine
  complex function twice(z)
    complex :: z
    twice = 2 * z
  end function
end program
