! fails: product_of_wrong_shapes.f95:10
! fails: a has 30 elements in dimension 2, and x has 31 in dimension 1
program product_of_wrong_shapes
  real :: a(40,30), x(31)
  a = 1; x = 2
  call show(a, x)
contains
  subroutine show(a, x)
    real :: a(:,:), x(:)
    print *, sum(matmul(a, x))
  end subroutine
end program
