! The math library of sf95c. docs/mathlib.md describes the routines.
! Each is written once, for reals of the kind wp or for any numbers, in the file of its name.

module mathlib_common
  implicit none

contains

  include 'sizes.inc'
  include 'order.inc'
end module mathlib_common

module mathlib_integer
  use mathlib_common
  implicit none
  include 'integer_routines.inc'
end module mathlib_integer

module mathlib_single
  use mathlib_common
  implicit none
  integer, parameter :: wp = 4
  include 'routines.inc'
end module mathlib_single

module mathlib_double
  use mathlib_common
  implicit none
  integer, parameter :: wp = 8
  include 'routines.inc'
end module mathlib_double

module mathlib
  use mathlib_integer
  use mathlib_single
  use mathlib_double
end module mathlib
