#include "dc_matrix/print.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/print.h"

namespace sf95c::dc {
namespace {

void append(std::string& list, std::string_view separator, std::string_view item) {
  list += fmt::format("{}{}", list.empty() ? "" : separator, item);
}

std::string number(std::optional<std::int64_t> value) {
  return value ? std::to_string(*value) : "?";
}

std::string summary(const Cell& cell) {
  return uses(std::ranges::count(cell.accesses, true, &Access::is_read),
              std::ranges::count(cell.accesses, true, &Access::is_written));
}

class MatrixPrinter {
 public:
  MatrixPrinter(const Matrix& matrix, const ir::Program& program, Dependences& dependences)
      : matrix_(matrix), program_(program), dependences_(dependences) {}

  std::string loops(const Column& column) {
    Table table;
    for (const ir::Stmt* loop : column.nest) {
      std::string title = "do";
      if (const auto* counted = loop->as<ir::Do>()) {
        title =
            fmt::format("do {} = {}, {}", text(counted->counter), text(counted->first), text(counted->last));
        if (counted->step.integer() != 1) title += ", " + text(counted->step);
      }
      table.push_back({std::string(2 * table.size(), ' ') + title, carried_by(*loop)});
    }
    return aligned(table, 4);
  }

  std::string cells(const Column& column) const {
    Table table = {{"reference", "use", "access matrix", "offset", "stride", "footprint", "reuse distance"}};
    for (const ir::VariableId array : matrix_.rows) {
      if (!column.cells.contains(array)) continue;
      const Cell& cell = column.cells.at(array);
      const std::size_t first = table.size();
      for (const Access& access : cell.accesses) table.push_back(row_of(access));
      table[first].push_back(number(cell.footprint));
      table[first].push_back(cell.has_reuse ? number(cell.reuse_distance) : "-");
    }
    return column.cells.empty() ? "" : aligned(table, 4);
  }

 private:
  std::string text(const ir::Expr& expr) const { return ir::to_string(expr, program_); }

  std::vector<std::string> row_of(const Access& access) const {
    std::string rows;
    std::string offsets;
    for (const Subscript& subscript : access.subscripts) {
      std::string row;
      for (const std::int64_t coefficient : subscript.coefficients)
        append(row, " ", std::to_string(coefficient));
      append(rows, "; ", subscript.offset ? row : "indirect");
      append(offsets, "; ", subscript.offset ? text(subscript.offset) : "?");
    }
    return {text(access.element), summary({.accesses = {access}}), "[" + rows + "]", "[" + offsets + "]",
            number(access.stride)};
  }

  const std::string& carried_by(const ir::Stmt& loop) {
    const auto [entry, is_new] = carried_.try_emplace(&loop);
    if (!is_new) return entry->second;
    std::vector<const Reference*> inside;
    for (const Reference& each : matrix_.region.references) {
      if (std::ranges::find(each.nest, &loop) != each.nest.end()) inside.push_back(&each);
    }
    std::string arrays;
    for (const ir::VariableId array : matrix_.rows) {
      const bool carried = std::ranges::any_of(inside, [&](const Reference* write) {
        return write->is_write && write->element.variable() == array &&
               std::ranges::any_of(inside, [&](const Reference* other) {
                 return dependences_.carried_by(loop, *write, *other) ||
                        dependences_.carried_by(loop, *other, *write);
               });
      });
      if (carried) append(arrays, ", ", program_.variables[array].name);
    }
    return entry->second =
               arrays.empty() ? "carries no array dependence" : "carries dependences on " + arrays;
  }

  const Matrix& matrix_;
  const ir::Program& program_;
  Dependences& dependences_;
  std::map<const ir::Stmt*, std::string> carried_;
};

}  // namespace

std::string aligned(const Table& table, int indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    text.append(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:{}}", row[i], widths[i] + 2);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string uses(std::int64_t reads, std::int64_t writes) {
  const auto part = [](std::int64_t count, std::string_view letter) {
    return count == 0 ? "" : fmt::format("{}{}", count == 1 ? "" : std::to_string(count), letter);
  };
  return reads + writes == 0 ? "." : part(reads, "R") + part(writes, "W");
}

std::string heading(ir::Statements region, int procedure, const ir::Program& program) {
  const ir::Location start = region.front().location;
  return fmt::format("region at {}:{}, in {}", program.files.at(start.file), start.line,
                     program.procedures[procedure].name);
}

Table overview(const Matrix& matrix, const ir::Program& program) {
  Table table = {{"nest"}, {"line"}};
  for (std::size_t c = 0; c < matrix.columns.size(); ++c) {
    table[0].push_back(std::to_string(c + 1));
    table[1].push_back(std::to_string(matrix.columns[c].nest.back()->location.line));
  }
  for (const ir::VariableId array : matrix.rows) {
    table.push_back({program.variables[array].name});
    for (const Column& column : matrix.columns) {
      table.back().push_back(column.cells.contains(array) ? summary(column.cells.at(array)) : ".");
    }
  }
  return table;
}

std::string to_string(const Matrix& matrix, const ir::Program& program, Dependences& dependences) {
  MatrixPrinter printer(matrix, program, dependences);
  std::string text =
      fmt::format("{}\n\n{}", heading(matrix.region.statements, matrix.region.procedure, program),
                  aligned(overview(matrix, program), 2));
  for (std::size_t c = 0; c < matrix.columns.size(); ++c) {
    const Column& column = matrix.columns[c];
    text += fmt::format("\n  nest {}, line {}\n{}{}", c + 1, column.nest.back()->location.line,
                        printer.loops(column), printer.cells(column));
  }
  return text + "\n";
}

}  // namespace sf95c::dc
