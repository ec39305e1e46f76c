  private
  public :: jacobi, gemm, transp, laplace, swim

  interface jacobi
    module procedure mathlib_jacobi
  end interface
  interface gemm
    module procedure mathlib_gemm, gemm_by_letters, gemm_by_second_letter
  end interface
  interface transp
    module procedure mathlib_transp
  end interface
  interface laplace
    module procedure mathlib_laplace
  end interface
  interface swim
    module procedure mathlib_swim
  end interface

contains

  include 'jacobi.inc'
  include 'gemm.inc'
  include 'transp.inc'
  include 'laplace.inc'
  include 'swim.inc'
