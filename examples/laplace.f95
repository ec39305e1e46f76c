! Heat spreads into a plate from one hot edge, with the library's laplace.
! --remarks shows that the sweeps are tiled in time, and --disable time-tiling what that gains.
program plate
  use mathlib
  implicit none
  real :: temperature(240,180)

  temperature = 0
  temperature(:,1) = 100

  call laplace(temperature, sweeps=30)

  print '(a,6f8.3)', 'inward from the edge:', temperature(120,1:6)
end program plate
