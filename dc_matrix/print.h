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

/// The matrix at a glance: two rows that head the nests, and one for each array.
Table overview(const Matrix& matrix, const ir::Program& program);

/// For `--emit dc`: the matrix at a glance, and then each column's cells and dependences.
std::string to_string(const Matrix& matrix, const ir::Program& program, Dependences& dependences);

}  // namespace sf95c::dc
