! Complex functions at zero, on their cuts, near overflow and underflow, and beyond the finite numbers.
! flags: --machine ft64
program complex_extremes
  call single
  call double
contains
  subroutine single
    integer, parameter :: wp = 4
    include 'complex_extremes.inc'
  end subroutine

  subroutine double
    integer, parameter :: wp = 8
    include 'complex_extremes.inc'
  end subroutine
end program
