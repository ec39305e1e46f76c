#include "dc_matrix/integer_set.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace sf95c::dc {
namespace {

/// isl's own unit of work. A dependence question takes some hundreds; this many take a fraction of a second.
constexpr unsigned long operation_budget = 200'000;

isl_mat* to_matrix(isl_ctx* context, const std::vector<Row>& rows, int unknowns) {
  isl_mat* matrix = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, 1 + unknowns), rows.size());
  for (int r = 0; r < std::ssize(rows); ++r) {
    matrix = isl_mat_set_element_val(matrix, r, 0, isl_val_int_from_si(context, rows[r].constant));
    for (const auto& [unknown, coefficient] : rows[r].coefficients) {
      matrix = isl_mat_set_element_val(matrix, r, 1 + unknown, isl_val_int_from_si(context, coefficient));
    }
  }
  return matrix;
}

}  // namespace

Row& Row::add(const Row& other, std::int64_t scale) {
  constant += scale * other.constant;
  for (const auto& [unknown, coefficient] : other.coefficients) coefficients[unknown] += scale * coefficient;
  return *this;
}

Solver::Solver() : context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_.get(), operation_budget);
}

bool Solver::proves_empty(const IntegerSet& set) {
  if (const auto known = answers_.find(set); known != answers_.end()) return known->second;
  isl_ctx* context = context_.get();
  isl_ctx_reset_operations(context);
  isl_ctx_reset_error(context);
  isl_basic_set* points = isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context, 0, set.unknowns), to_matrix(context, set.equalities, set.unknowns),
      to_matrix(context, set.inequalities, set.unknowns), isl_dim_cst, isl_dim_param, isl_dim_set,
      isl_dim_div);
  const isl_bool is_empty = isl_basic_set_is_empty(points);
  isl_basic_set_free(points);
  return answers_[set] = is_empty == isl_bool_true;
}

}  // namespace sf95c::dc
