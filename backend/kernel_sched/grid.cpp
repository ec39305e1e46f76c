#include "backend/kernel_sched/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/isa/datapath.h"

namespace sf95c::sched {
namespace {

using isa::Action;
using isa::Microcode;
using isa::MicroLoop;
using isa::MicroOp;
using isa::UnitKind;

using Row = std::vector<std::string>;

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string permutation_text(const isa::Permutation& permutation) {
  constexpr std::array<std::string_view, 3> names = {"rotate", "butterfly", "broadcast"};
  if (permutation.kind == isa::Permutation::Kind::table) return "permute";
  return fmt::format("{} {}", names.at(static_cast<int>(permutation.kind)), permutation.amount);
}

std::string constant_text(const MicroOp& op) {
  if (op.type == isa::Type::f32 || op.type == isa::Type::f64) {
    return fmt::format("{:#.4g}", isa::real_value(op.type, op.immediate));
  }
  return std::to_string(static_cast<std::int64_t>(isa::normalise(op.type, op.immediate)));
}

std::string action_text(const MicroOp& op, const Microcode& code) {
  const std::string_view index = op.registers[0] == isa::no_register ? "" : "i+";
  switch (op.action) {
    case Action::compute:
      if (op.op == isa::Op::copy || op.op == isa::Op::select) return std::string(name_of(op.op));
      return fmt::format("{}.{}", name_of(op.op), name_of(op.type));
    case Action::constant: return "constant " + constant_text(op);
    case Action::argument: return fmt::format("argument {}", op.immediate);
    case Action::cluster_number: return "cluster number";
    case Action::while_any: return "while any";
    case Action::result: return fmt::format("result {}", op.immediate);
    case Action::exchange: return permutation_text(code.permutations.at(op.immediate));
    case Action::scratch_read: return fmt::format("load [{}{}]", index, static_cast<int>(op.immediate));
    case Action::scratch_write: return fmt::format("store [{}{}]", index, static_cast<int>(op.immediate));
    case Action::read_if: return "read if <" + code.streams.at(op.immediate).name;
    case Action::write_if: return "write if >" + code.streams.at(op.immediate).name;
    case Action::read_at: return "look up <" + code.streams.at(op.immediate).name;
    default: return "read";
  }
}

std::string op_text(const MicroOp& op, const Microcode& code, bool shows_stage) {
  std::string text = action_text(op, code);
  if (op.output_stream != isa::no_stream) text += " >" + code.streams.at(op.output_stream).name;
  return shows_stage ? fmt::format("{}:{}", op.stage, text) : text;
}

std::string trips_text(const isa::TripCount& trips, const Microcode& code) {
  std::string text = std::to_string(trips.value);
  if (trips.source == isa::TripCount::Source::argument) text = "argument " + text;
  if (trips.source == isa::TripCount::Source::stream) text = "stream " + code.streams.at(trips.value).name;
  return (trips.may_end ? "over at most " : "over ") + text +
         (trips.across_clusters ? " across the clusters" : "");
}

/// Such as "adders 5/6, multipliers 1/4": the issue slots of one interval that are used.
std::string use_text(const MicroLoop& loop, const Microcode& code, const Machine& machine) {
  constexpr std::array<std::string_view, 5> names = {"adders", "multipliers", "dividers", "communication",
                                                     "scratchpad"};
  const std::vector<isa::Unit> units = isa::functional_units(machine);
  std::string text;
  for (std::size_t number = 0; number < names.size(); ++number) {
    const auto kind = static_cast<UnitKind>(number);
    std::int64_t used = 0;
    for (int word = loop.begin; word < loop.begin + loop.interval; ++word) {
      used += std::ranges::count(code.words[word].ops, kind, [](const MicroOp& op) { return op.unit.kind; });
      if (kind == UnitKind::comm || kind == UnitKind::scratchpad)
        used += std::ranges::count_if(code.words[word].ops, isa::is_conditional, &MicroOp::action);
    }
    std::int64_t slots = std::ranges::count(units, kind, &isa::Unit::kind) * loop.interval;
    if (kind == UnitKind::divider) used *= machine.latency.divide_interval;
    if (kind == UnitKind::scratchpad) slots *= 2;  // a read and a write
    if (used > 0) text += fmt::format("{}{} {}/{}", text.empty() ? "" : ", ", names[number], used, slots);
  }
  return text.empty() ? "none" : text;
}

bool has_inner_loop(const Microcode& code, std::size_t number) {
  return number + 1 < code.loops.size() && code.loops[number + 1].begin < code.loops[number].end;
}

std::string loop_heading(const Microcode& code, std::size_t number, const Machine& machine) {
  const MicroLoop& loop = code.loops[number];
  std::string text = fmt::format("  loop {}, words {} to {}, {}\n", number + 1, loop.begin, loop.end - 1,
                                 trips_text(loop.trips, code));
  if (has_inner_loop(code, number)) return text;
  text += fmt::format("    interval {}", loop.interval);
  if (loop.min_interval > 0) text += fmt::format(", lower bound {} ({})", loop.min_interval, loop.bound);
  text += ", " + counted(loop.stages, "stage");
  const int copies = (loop.end - loop.begin) / loop.interval;
  if (copies > 1) text += fmt::format(", unrolled {} times", copies);
  return text + fmt::format("\n    issue slots used: {}\n", use_text(loop, code, machine));
}

std::vector<isa::Unit> used_units(const Microcode& code) {
  std::vector<isa::Unit> units;
  for (const isa::MicroWord& word : code.words) {
    for (const MicroOp& op : word.ops) {
      if (std::ranges::count(units, op.unit) == 0) units.push_back(op.unit);
    }
  }
  // Inputs come first, so that data flows from left to right.
  std::ranges::sort(units, {}, [](isa::Unit unit) {
    return std::tuple(unit.kind != UnitKind::stream, unit.kind, unit.index);
  });
  return units;
}

/// For each loop around the word: its number where an interval begins, and otherwise a bar.
std::string loop_marks(const Microcode& code, int word) {
  std::string marks;
  for (std::size_t number = 0; number < code.loops.size(); ++number) {
    const MicroLoop& loop = code.loops[number];
    if (word < loop.begin || word >= loop.end) continue;
    marks += word == loop.begin                         ? std::to_string(number + 1)
             : (word - loop.begin) % loop.interval == 0 ? "+"
                                                        : "|";
  }
  return marks;
}

Row word_row(const Microcode& code, int word, const std::vector<isa::Unit>& units) {
  const bool is_staged = std::ranges::any_of(code.loops, [&](const MicroLoop& loop) {
    return loop.stages > 1 && loop.begin <= word && word < loop.end;
  });
  Row row = {fmt::format("{:4}", word), loop_marks(code, word)};
  for (const isa::Unit unit : units) {
    std::string cell;
    for (const MicroOp& op : code.words[word].ops) {
      if (op.unit == unit) cell += (cell.empty() ? "" : ", ") + op_text(op, code, is_staged);
    }
    row.push_back(cell.empty() ? "." : cell);
  }
  return row;
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("  {:{}}", row[column], widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

Grid grid_of(const isa::Kernel& kernel, const Machine& machine) {
  const Microcode& code = kernel.microcode.value();
  std::string text = fmt::format("kernel {}: {}\n", kernel.name, counted(std::ssize(code.words), "word"));
  for (std::size_t number = 0; number < code.loops.size(); ++number) {
    text += loop_heading(code, number, machine);
  }

  const std::vector<isa::Unit> units = used_units(code);
  std::vector<Row> rows = {{"word", "loop"}};
  for (const isa::Unit unit : units) {
    rows[0].push_back(unit.kind == UnitKind::stream ? code.streams.at(unit.index).name : name_of(unit));
  }
  for (int word = 0; word < std::ssize(code.words); ++word) rows.push_back(word_row(code, word, units));
  return {text, rows};
}

std::string draw_schedule(const isa::Kernel& kernel, const Machine& machine) {
  const Grid grid = grid_of(kernel, machine);
  return grid.heading + "\n" + aligned(grid.rows);
}

}  // namespace sf95c::sched
