#include "dc_matrix/print.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/ir/affine.h"
#include "core/ir/print.h"
#include "dc_matrix/footprint.h"

namespace sf95c::dc {
namespace {

void append(std::string& list, std::string_view separator, std::string_view item) {
  list += fmt::format("{}{}", list.empty() ? "" : separator, item);
}

std::string number(std::optional<std::int64_t> value) {
  return value ? std::to_string(*value) : "?";
}

std::string summary(const Cell& cell) {
  return uses(std::ranges::count(cell.entries, true, &Cell::Entry::is_read),
              std::ranges::count(cell.entries, true, &Cell::Entry::is_written));
}

class MatrixPrinter {
 public:
  explicit MatrixPrinter(Matrix& matrix) : matrix_(matrix), program_(matrix.program) {}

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
    const Tile tile = trips_of(column.nest);
    for (const ir::VariableId array : matrix_.rows()) {
      if (!column.cells.contains(array)) continue;
      const std::size_t first = table.size();
      std::vector<Access> walks;
      for (const Cell::Entry& entry : column.cells.at(array).entries)
        table.push_back(row_of(entry, walks.emplace_back(by_iteration(entry.access, column.nest))));
      const std::optional<Reuse> reuse = reuse_of(walks, tile);
      table[first].push_back(number(footprint(walks, tile)));
      table[first].push_back(reuse ? number(reuse->distance) : "-");
    }
    return column.cells.empty() ? "" : aligned(table, 4);
  }

 private:
  std::string text(const ir::Expr& expr) const { return ir::to_string(expr, program_); }

  std::vector<std::string> row_of(const Cell::Entry& entry, const Access& walk) const {
    const ir::Expr bytes = walk.stride(walk.loops() - 1, program_);
    const ir::Expr stride = bytes / ir::wide(isa::size_of(entry.element.type()));
    return {text(entry.element), uses(entry.is_read ? 1 : 0, entry.is_written ? 1 : 0),
            matrix_text(entry.access, program_), offset_text(entry.access, program_),
            walk.is_indirect() ? "?" : number(stride.integer())};
  }

  const std::string& carried_by(const ir::Stmt& loop) {
    const auto [entry, is_new] = carried_.try_emplace(&loop);
    if (!is_new) return entry->second;
    const std::vector<Reference> inside = matrix_.references_in(loop);
    std::string shared;
    std::string own;
    for (const ir::VariableId array : matrix_.rows()) {
      const bool carried = std::ranges::any_of(inside, [&](const Reference& write) {
        return write.is_write && write.element.variable() == array &&
               std::ranges::any_of(inside, [&](const Reference& other) {
                 return matrix_.dependences.carried_by(loop, write, other) ||
                        matrix_.dependences.carried_by(loop, other, write);
               });
      });
      const bool is_private = carried && loop.as<ir::Do>() != nullptr && matrix_.is_private(array, loop);
      if (carried) append(is_private ? own : shared, ", ", program_.variables[array].name);
    }
    entry->second = shared.empty() ? "carries no array dependence" : "carries dependences on " + shared;
    if (!own.empty()) entry->second += "; private: " + own;
    return entry->second;
  }

  Matrix& matrix_;
  const ir::Program& program_;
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

std::string index_text(const ir::Expr& expr, const ir::Program& program) {
  const ir::Affine form = ir::affine_form(expr);
  std::string text;
  for (const auto& [atom, coefficient] : form.terms) {
    const std::string factor = std::abs(coefficient) == 1 ? "" : fmt::format("{}*", std::abs(coefficient));
    text += fmt::format("{}{}{}",
                        coefficient < 0 ? "-"
                        : text.empty()  ? ""
                                        : "+",
                        factor, ir::to_string(atom, program));
  }
  if (text.empty()) return std::to_string(form.constant);
  return form.constant == 0 ? text : fmt::format("{}{:+}", text, form.constant);
}

std::string matrix_text(const Access& access, const ir::Program& program) {
  std::string rows;
  for (int subscript = 0; subscript < access.rank(); ++subscript) {
    std::string row;
    for (int loop = 0; loop < access.loops(); ++loop) {
      ir::Expr entry = ir::wide(access.matrix(subscript, loop));
      for (const Access::Symbolic& each : access.symbolic) {
        if (each.subscript == subscript && each.loop == loop) entry = entry + each.coefficient;
      }
      append(row, " ", index_text(entry, program));
    }
    append(rows, "; ", access.offsets[subscript] ? row : "indirect");
  }
  return "[" + rows + "]";
}

std::string offset_text(const Access& access, const ir::Program& program) {
  std::string offsets;
  for (const ir::Expr& each : access.offsets) {
    append(offsets, "; ", each ? index_text(each, program) : "?");
  }
  return "[" + offsets + "]";
}

Table overview(const Matrix& matrix) {
  Table table = {{"nest"}, {"line"}};
  for (const Column* column : matrix.columns()) {
    table[0].push_back(std::to_string(table[0].size()));
    table[1].push_back(std::to_string(column->nest.back()->location.line));
  }
  for (const ir::VariableId array : matrix.rows()) {
    table.push_back({matrix.program.variables[array].name});
    for (const Column* column : matrix.columns())
      table.back().push_back(column->cells.contains(array) ? summary(column->cells.at(array)) : ".");
  }
  return table;
}

std::string to_string(Matrix& matrix) {
  MatrixPrinter printer(matrix);
  std::string text =
      fmt::format("{}\n\n{}", heading(matrix.region.statements, matrix.region.procedure, matrix.program),
                  aligned(overview(matrix), 2));
  for (int number = 0; const Column* column : matrix.columns()) {
    text += fmt::format("\n  nest {}, line {}\n{}{}", ++number, column->nest.back()->location.line,
                        printer.loops(*column), printer.cells(*column));
  }
  return text + "\n";
}

}  // namespace sf95c::dc
