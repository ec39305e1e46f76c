  private
  public :: sort, search, prefix_sum, expand, reduce_by_key

  interface sort
    module procedure mathlib_sort, sort_with_integers
  end interface
  interface order_of
    module procedure order_of_integers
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

contains

  subroutine mathlib_sort(keys)
    integer, intent(inout) :: keys(:)
    integer :: order(size(keys))

    call order_of(keys, order)
    keys = keys(order)
  end subroutine mathlib_sort

  subroutine sort_with_integers(keys, values)
    integer, intent(inout) :: keys(:), values(:)
    include 'sort_pairs.inc'
  end subroutine sort_with_integers

  subroutine mathlib_search(table, keys, places)
    integer, intent(in) :: table(:), keys(:)
    include 'search.inc'
  end subroutine mathlib_search

  subroutine mathlib_prefix_sum(x, sums, exclusive)
    integer, intent(in) :: x(:)
    integer, intent(out) :: sums(:)
    integer :: total
    include 'prefix_sum.inc'
  end subroutine mathlib_prefix_sum

  subroutine mathlib_expand(values, counts, copies, total, ranks)
    integer, intent(in) :: values(:)
    integer, intent(out) :: copies(:)
    include 'expand.inc'
  end subroutine mathlib_expand

  subroutine mathlib_reduce_by_key(keys, values, distinct, results, groups, operation)
    integer, intent(in) :: values(:)
    integer, intent(out) :: results(:)
    integer :: total
    include 'reduce_by_key.inc'
  end subroutine mathlib_reduce_by_key
