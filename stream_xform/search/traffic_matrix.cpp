#include "stream_xform/search/traffic_matrix.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "dc_matrix/print.h"

namespace sf95c::xform {
namespace {

struct Column {
  const plan::StripLoop* loop = nullptr;
  ir::Statements statements;
};

std::vector<Column> columns_of(const plan::Region& region) {
  std::vector<Column> columns;
  ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
    for (const plan::Cover& cover : region.covers) {
      if (cover.statements.data() == &stmt && !cover.is_spare)
        columns.push_back({&region.loop(cover.loops.front()), cover.statements});
    }
    const plan::StripLoop* direct = region.direct_loop(stmt);
    if (direct != nullptr && !direct->is_spare) columns.push_back({direct, {&stmt, 1}});
  });
  return columns;
}

std::string lines_of(ir::Statements statements) {
  std::vector<int> lines;
  for (const ir::Stmt& stmt : statements) {
    if (std::ranges::count(lines, stmt.location.line) == 0) lines.push_back(stmt.location.line);
  }
  return fmt::to_string(fmt::join(lines, "+"));
}

}  // namespace

dc::Table traffic_matrix(const plan::Region& region, const ir::Program& program) {
  const std::vector<Column> columns = columns_of(region);
  if (columns.empty()) return {};
  dc::Table table = {{"line"}};
  std::vector<ir::VariableId> arrays;
  for (const Column& column : columns) {
    table[0].push_back(lines_of(column.statements));
    for (const plan::Transfer* transfer : column.loop->transfers()) {
      if (std::ranges::count(arrays, transfer->array()) == 0) arrays.push_back(transfer->array());
    }
  }
  for (const ir::VariableId array : arrays) {
    table.push_back({program.variables[array].name});
    for (const Column& column : columns) {
      const auto count = [&](bool stores) {
        return std::ranges::count_if(column.loop->transfers(), [&](const plan::Transfer* each) {
          return each->array() == array && each->is_store == stores;
        });
      };
      table.back().push_back(dc::uses(count(false), count(true)));
    }
  }
  return table;
}

}  // namespace sf95c::xform
