! Macros, conditions and headers. OpenMP's lines are comments, and so is an unpaired ' in one.
#include "preprocessed.inc"
#ifndef SIZE
#define SIZE 4
#endif
program preprocessed
  integer :: a(SIZE), i
  !$omp parallel do
  !$acc kernels
  do i = 1, SIZE
    a(i) = SCALED(i + 1, \
                  2)
  end do
  !$ print *, 'only with OpenMP'
#if defined(__GFORTRAN__) && SIZE > 3
  print *, a, 'SIZE' // 'joined', __LINE__
#else
  this is not Fortran
#endif
end program
