#include "dc_matrix/integer_set.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace sf95c::dc {
namespace {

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

/// Renews the budget.
void begin_question(isl_ctx* context) {
  isl_ctx_reset_operations(context);
  isl_ctx_reset_error(context);
}

/// Some of isl's functions return a plain 0 on an error, so no answer counts until this has been asked.
bool has_failed(isl_ctx* context) {
  return isl_ctx_last_error(context) != isl_error_none;
}

isl_set* to_set(isl_ctx* context, const IntegerSet& set) {
  isl_set* points = isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context, 0, set.unknowns), to_matrix(context, set.equalities, set.unknowns),
      to_matrix(context, set.inequalities, set.unknowns), isl_dim_cst, isl_dim_param, isl_dim_set,
      isl_dim_div));
  for (const int unknown : set.hidden) points = isl_set_eliminate(points, isl_dim_set, unknown, 1);
  return points;
}

/// The sets of a question, with their unknowns numbered as they occur, and without the rows that always hold.
/// The hidden unknowns of all the sets share their numbers. Questions about the fields of a record are then
/// small, and alike.
std::vector<IntegerSet> normalised(std::vector<IntegerSet> sets) {
  std::map<int, int> shared;
  std::size_t most_hidden = 0;
  for (const IntegerSet& set : sets) most_hidden = std::max(most_hidden, set.hidden.size());
  for (IntegerSet& set : sets) {
    const auto number_of = [&](int unknown) {
      const auto hidden = std::ranges::find(set.hidden, unknown);
      if (hidden != set.hidden.end()) return static_cast<int>(hidden - set.hidden.begin());
      return shared.try_emplace(unknown, static_cast<int>(most_hidden + shared.size())).first->second;
    };
    for (std::vector<Row>* rows : {&set.equalities, &set.inequalities}) {
      for (Row& row : *rows) {
        for (const auto& [unknown, coefficient] : std::exchange(row.coefficients, {})) {
          if (coefficient != 0) row.coefficients[number_of(unknown)] = coefficient;
        }
      }
    }
    std::erase(set.equalities, Row{});
    std::erase_if(set.inequalities,
                  [](const Row& row) { return row.coefficients.empty() && row.constant >= 0; });
    std::iota(set.hidden.begin(), set.hidden.end(), 0);
  }
  for (IntegerSet& set : sets) set.unknowns = static_cast<int>(most_hidden + shared.size());
  sets.erase(std::unique(sets.begin() + 1, sets.end()), sets.end());
  return sets;
}

}  // namespace

Row& Row::add(const Row& other, std::int64_t scale) {
  constant += scale * other.constant;
  for (const auto& [unknown, coefficient] : other.coefficients) coefficients[unknown] += scale * coefficient;
  return *this;
}

Solver::Solver(unsigned long budget) : context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_.get(), budget);
}

bool Solver::proves_empty(const IntegerSet& set) {
  return proves_covered(set, {});
}

bool Solver::proves_covered(const IntegerSet& set, std::vector<IntegerSet> others) {
  others.insert(others.begin(), set);
  const auto [entry, is_new] = answers_.try_emplace(normalised(std::move(others)));
  if (is_new) entry->second = is_covered(entry->first.front(), std::span(entry->first).subspan(1));
  return is_proved(entry->second);
}

bool Solver::is_proved(std::optional<bool> answer) {
  if (!answer) ++surrenders_;
  return answer.value_or(false);
}

std::optional<bool> Solver::is_covered(const IntegerSet& set, std::span<const IntegerSet> others) {
  begin_question(context_.get());
  isl_set* rest = to_set(context_.get(), set);
  for (const IntegerSet& other : others) rest = isl_set_subtract(rest, to_set(context_.get(), other));
  const isl_bool is_empty = isl_set_is_empty(rest);
  isl_set_free(rest);
  if (is_empty == isl_bool_error || has_failed(context_.get())) return std::nullopt;
  return is_empty == isl_bool_true;
}

std::optional<std::vector<std::int64_t>> Solver::least_point(const IntegerSet& set) {
  begin_question(context_.get());
  // Given no domain, isl would find one by eliminating every unknown, which may take hours.
  isl_set* anywhere = isl_set_universe(isl_space_params_alloc(context_.get(), 0));
  const std::unique_ptr<isl_point, decltype(&isl_point_free)> point(
      isl_set_sample_point(isl_set_partial_lexmin(to_set(context_.get(), set), anywhere, nullptr)),
      isl_point_free);
  const isl_bool is_void = isl_point_is_void(point.get());
  std::vector<std::int64_t> coordinates;
  for (int unknown = 0; is_void == isl_bool_false && unknown < set.unknowns; ++unknown) {
    isl_val* value = isl_point_get_coordinate_val(point.get(), isl_dim_set, unknown);
    coordinates.push_back(isl_val_get_num_si(value));
    isl_val_free(value);
  }
  if (is_void == isl_bool_error || has_failed(context_.get())) {
    ++surrenders_;
    return std::nullopt;
  }
  return is_void == isl_bool_true ? std::nullopt : std::optional(coordinates);
}

}  // namespace sf95c::dc
