  private
  public :: jacobi, gemm, transp, laplace, swim
  public :: sort, search, prefix_sum, expand, reduce_by_key, spmv, cg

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
  interface sort
    module procedure mathlib_sort, sort_with_reals, sort_with_integers, sort_reals_by_integers
  end interface
  interface order_of
    module procedure order_of_reals, order_of_integers
  end interface
  interface search
    module procedure mathlib_search
  end interface
  interface prefix_sum
    module procedure mathlib_prefix_sum
  end interface
  interface expand
    module procedure mathlib_expand
  end interface
  interface reduce_by_key
    module procedure mathlib_reduce_by_key
  end interface
  interface spmv
    module procedure mathlib_spmv
  end interface
  interface cg
    module procedure mathlib_cg
  end interface

contains

  include 'jacobi.inc'
  include 'gemm.inc'
  include 'transp.inc'
  include 'laplace.inc'
  include 'swim.inc'
  include 'sort.inc'
  include 'sparse.inc'

  subroutine mathlib_search(table, keys, places)
    real(wp), intent(in) :: table(:), keys(:)
    include 'search.inc'
  end subroutine mathlib_search

  subroutine mathlib_prefix_sum(x, sums, exclusive)
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: sums(:)
    real(wp) :: total
    include 'prefix_sum.inc'
  end subroutine mathlib_prefix_sum

  subroutine mathlib_expand(values, counts, copies, total, ranks)
    real(wp), intent(in) :: values(:)
    real(wp), intent(out) :: copies(:)
    include 'expand.inc'
  end subroutine mathlib_expand

  subroutine mathlib_reduce_by_key(keys, values, distinct, results, groups, operation)
    real(wp), intent(in) :: values(:)
    real(wp), intent(out) :: results(:)
    real(wp) :: total
    include 'reduce_by_key.inc'
  end subroutine mathlib_reduce_by_key
