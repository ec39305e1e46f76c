! The math library of sf95c. docs/mathlib.md describes the routines.
! Each is written once, for reals of the kind wp, in the file of its name.

module mathlib_single
  implicit none
  integer, parameter :: wp = 4
  include 'routines.inc'
end module mathlib_single

module mathlib_double
  implicit none
  integer, parameter :: wp = 8
  include 'routines.inc'
end module mathlib_double

module mathlib
  use mathlib_single
  use mathlib_double
end module mathlib
