#pragma once

#include <string>

#include "dc_matrix/dependence.h"
#include "dc_matrix/matrix.h"

namespace sf95c::dc {

using Table = std::vector<std::vector<std::string>>;

std::string aligned(const Table& table, int indent);

/// A cell of the matrix, such as "4R" or "RW".
std::string uses(std::int64_t reads, std::int64_t writes);

std::string heading(ir::Statements region, int procedure, const ir::Program& program);

/// An integer as a sum of terms, without its conversions.
std::string index_text(const ir::Expr& expr, const ir::Program& program);

/// Such as "[0 1; 1 0]", and "[-1; n]".
std::string matrix_text(const Access& access, const ir::Program& program);
std::string offset_text(const Access& access, const ir::Program& program);

/// The matrix at a glance: two rows that head the nests, and one for each array.
Table overview(const Matrix& matrix);

/// For `--emit dc`: the matrix at a glance, and then each column's cells and dependences.
std::string to_string(Matrix& matrix);

}  // namespace sf95c::dc
