! Turns an image on its side with the library's transp.
program turn
  use mathlib
  implicit none
  integer, parameter :: width = 320, height = 200
  real :: image(width,height), turned(height,width)
  integer :: i, j

  forall (i = 1:width, j = 1:height) image(i,j) = i + 1000 * j

  call transp(image, turned)

  print '(a,2f9.0)', 'the same point in both:', image(7,123), turned(123,7)
end program turn
