! The Gram matrix of 100 vectors, with the library's gemm.
program gram
  use mathlib
  implicit none
  integer, parameter :: length = 150, vectors = 100
  real :: a(length,vectors), g(vectors,vectors)
  integer :: i, j

  forall (i = 1:length, j = 1:vectors) a(i,j) = mod(i * j, 7) - 3

  call gemm(1.0, a, a, 0.0, g, transa=.true.)  ! with beta = 0, g need not be set

  print '(4f8.0)', g(1:4,1:4)
end program gram
