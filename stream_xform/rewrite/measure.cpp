#include "stream_xform/rewrite/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/ir/builder.h"
#include "core/ir/edit.h"
#include "core/machine/words.h"

namespace sf95c::xform {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::wide;
using isa::Routine;

bool calls(const Stmt& stmt, Routine routine) {
  return stmt.as<ir::CallRoutine>() != nullptr && stmt.as<ir::CallRoutine>()->routine == routine;
}

bool are_on_one_line(ir::Location one, ir::Location other) {
  return one.file == other.file && one.line == other.line;
}

bool does_much(const Stmt& stmt) {
  return (ir::is_loop(stmt) && !stmt.is_added) || stmt.as<ir::Call>() != nullptr;
}

/// A DO of the source, and not the loop of an array statement.
bool is_written_loop(const Stmt& stmt, const ir::Program& program) {
  const auto* loop = stmt.as<ir::Do>();
  return ir::is_loop(stmt) && !stmt.is_added &&
         (loop == nullptr || !program.variables[loop->counter.variable()].is_temporary);
}

int jumps_to(ir::LabelId label, ir::Statements statements) {
  int count = 0;
  ir::for_each_stmt(statements, [&](const Stmt& stmt) {
    count += stmt.as<ir::Jump>() != nullptr && stmt.as<ir::Jump>()->target == label ? 1 : 0;
  });
  return count;
}

class Marker {
 public:
  Marker(ir::Program& program, ir::Procedure& procedure, std::int64_t limit, ir::Diagnostics& diagnostics)
      : program_(program), procedure_(procedure), limit_(limit), diagnostics_(diagnostics) {}

  /// A loop ends with a count of 0, for `count_measured_iterations` to fill in.
  ir::Block marked(ir::Block part, ir::Location location, bool counts_iterations) {
    ir::Block result;
    ir::Builder code(program_, result, location);
    const Expr way = code.temporary("way", ir::Type::i32);
    const ir::LabelId end = procedure_.label_count++;
    std::vector<ir::LabelId> ways;
    const ir::Block original = part;
    lead_jumps(part, original, end, way, ways);

    code.add(ir::CallRoutine{Routine::begin_measure, {wide(limit_)}, code.temporary("left", ir::Type::i64)});
    if (!ways.empty()) code.assign(way, ir::integer(0));
    std::ranges::move(part, std::back_inserter(result));
    if (!ways.empty()) code.add(ir::Label{end});
    code.add(ir::CallRoutine{Routine::end_measure, {wide(counts_iterations ? 0 : 1)}});
    for (int number = 0; number < std::ssize(ways); ++number)
      code.add(ir::If{ir::combine(Op::equal, way, ir::integer(number + 1)),
                      {{ir::Jump{ways[number]}, location, true}}});
    return result;
  }

  /// Tells whether the line has anything to measure.
  bool mark_line(ir::Block& block, ir::Location line, const Stmt* around = nullptr) {
    bool is_found = false;
    ir::Block result;
    for (std::size_t first = 0; first < block.size();) {
      const ir::Statements part = statements_of(line, ir::Statements(block).subspan(first));
      if (ir::find_stmt(part, does_much) == nullptr) {
        Stmt stmt = block[first++];
        for (ir::Block* inner : ir::blocks_of(stmt)) is_found = mark_line(*inner, line, &stmt) || is_found;
        result.push_back(std::move(stmt));
        continue;
      }
      const bool is_loop =
          std::ranges::any_of(part, [&](const Stmt& each) { return is_written_loop(each, program_); });
      if (is_loop && around != nullptr && around->as<ir::Do>() != nullptr && part.size() == block.size()) {
        diagnostics_.add({ir::Severity::warning,
                          part.front().location,
                          "measuring this loop alone breaks up its nest, and so changes its code",
                          {fmt::format("to see it as it usually runs, measure the loop at line {}",
                                       around->location.line)}});
      }
      std::ranges::move(marked({part.begin(), part.end()}, part.front().location, is_loop),
                        std::back_inserter(result));
      first += part.size();
      is_found = true;
    }
    block = std::move(result);
    return is_found;
  }

 private:
  /// Those at the front, with the labels that only they jump to.
  ir::Statements statements_of(ir::Location line, ir::Statements rest) const {
    std::size_t length = 0;
    for (; length < rest.size(); ++length) {
      const auto* label = rest[length].as<ir::Label>();
      const int jumps = label != nullptr ? jumps_to(label->id, rest.first(length)) : 0;
      if (label != nullptr ? jumps == 0 || jumps != jumps_to(label->id, procedure_.body)
                           : !are_on_one_line(rest[length].location, line))
        break;
    }
    return rest.first(length);
  }

  /// A jump out of the part notes its way, and goes to `end` instead.
  void lead_jumps(ir::Block& block, const ir::Block& part, ir::LabelId end, const Expr& way,
                  std::vector<ir::LabelId>& ways) {
    ir::Block result;
    for (Stmt& stmt : block) {
      for (ir::Block* inner : ir::blocks_of(stmt)) lead_jumps(*inner, part, end, way, ways);
      auto* jump = std::get_if<ir::Jump>(&stmt.what);
      const auto is_its_label = [&](const Stmt& each) {
        return each.as<ir::Label>() != nullptr && each.as<ir::Label>()->id == jump->target;
      };
      if (jump != nullptr && ir::find_stmt(part, is_its_label) == nullptr) {
        ways.push_back(std::exchange(jump->target, end));
        ir::Builder(program_, result, stmt.location).assign(way, ir::integer(std::ssize(ways)));
      }
      result.push_back(std::move(stmt));
    }
    block = std::move(result);
  }

  ir::Program& program_;
  ir::Procedure& procedure_;
  std::int64_t limit_;
  ir::Diagnostics& diagnostics_;
};

void mark_procedure(ir::Program& program, const Measure& measure, ir::Diagnostics& diagnostics) {
  const std::string name = lower_case(measure.target);
  std::vector<std::string_view> names;
  bool is_found = false;
  for (ir::Procedure& procedure : program.procedures) {
    if (procedure.body.empty() || procedure.location.line == 0) continue;
    names.push_back(procedure.name);
    if (procedure.name != name) continue;
    procedure.body = Marker(program, procedure, measure.limit, diagnostics)
                         .marked(procedure.body, procedure.location, false);
    is_found = true;
  }
  if (is_found) return;
  diagnostics.error(
      {}, fmt::format("--measure: there is no procedure '{}' with statements", name),
      {names.empty() ? "the program has none" : fmt::format("the nearest is {}", nearest(name, names)),
       "FILE:LINE names a loop, or one call of a generic or library routine"});
}

std::optional<int> nearest_line(const ir::Program& program, ir::Location wanted) {
  std::optional<int> best;
  for (const ir::Procedure& procedure : program.procedures) {
    ir::for_each_stmt(procedure.body, [&](const Stmt& stmt) {
      const int line = stmt.location.line;
      if (!does_much(stmt) || stmt.location.file != wanted.file || line == 0) return;
      if (!best || std::abs(line - wanted.line) < std::abs(*best - wanted.line)) best = line;
    });
  }
  return best;
}

void mark_line(ir::Program& program, const Measure& measure, std::size_t colon,
               ir::Diagnostics& diagnostics) {
  std::string name = measure.target.substr(0, colon);
  if (name.starts_with("./")) name.erase(0, 2);
  auto file = std::ranges::find(program.files, name);
  if (file == program.files.end())
    file = std::ranges::find_if(program.files,
                                [&](const std::string& each) { return each.ends_with("/" + name); });
  if (file == program.files.end()) {
    diagnostics.error(
        {}, fmt::format("--measure: {} is not a source of this program", name),
        {fmt::format("the nearest is {}", nearest(name, {program.files.begin(), program.files.end()}))});
    return;
  }
  ir::Location line{static_cast<int>(file - program.files.begin())};
  const std::string_view digits = std::string_view(measure.target).substr(colon + 1);
  std::from_chars(digits.begin(), digits.end(), line.line);

  bool is_found = false;
  for (ir::Procedure& procedure : program.procedures)
    is_found =
        Marker(program, procedure, measure.limit, diagnostics).mark_line(procedure.body, line) || is_found;
  if (is_found) return;
  const std::optional<int> other = nearest_line(program, line);
  diagnostics.error({},
                    fmt::format("--measure: no loop, array statement or call starts at {}", measure.target),
                    {other ? fmt::format("the nearest is at line {}", *other) : "that file has none"});
}

/// A marked loop, once it has been inlined wherever it is going to be.
struct MarkedLoop {
  ir::Procedure* procedure = nullptr;
  ir::Block* block = nullptr;
  std::size_t loop = 0;
  std::size_t end = 0;
  Expr left;

  const Stmt& stmt() const { return (*block)[loop]; }

  /// Absent if a jump may end the loop.
  Expr trips() const {
    const auto* counted = stmt().as<ir::Do>();
    if (counted == nullptr || !ir::is_closed(counted->body)) return {};
    return ir::trip_count(counted->first, counted->last, counted->step);
  }
};

/// Each comes after the sites that lie inside it or behind it, so those may be edited first.
void find_sites(ir::Procedure& procedure, ir::Block& block, std::vector<MarkedLoop>& sites) {
  MarkedLoop site{&procedure, &block};
  for (std::size_t i = block.size(); i-- > 0;) {
    for (ir::Block* inner : ir::blocks_of(block[i])) find_sites(procedure, *inner, sites);
    const auto* call = block[i].as<ir::CallRoutine>();
    if (calls(block[i], Routine::end_measure) && call->arguments[0].integer() == 0) site.end = i;
    if (site.end == 0) continue;
    if (site.loop == 0 && ir::is_loop(block[i]) &&
        are_on_one_line(block[i].location, block[site.end].location))
      site.loop = i;
    if (!calls(block[i], Routine::begin_measure)) continue;
    site.left = call->result;
    if (site.loop != 0) sites.push_back(site);
    site = {&procedure, &block};
  }
}

/// Gives the count. The test of a DO WHILE is no iteration.
Expr count_one_by_one(const MarkedLoop& site, bool has_limit, ir::Program& program, ir::Block& result) {
  Stmt loop = site.stmt();
  ir::Builder code(program, result, loop.location);
  Expr done = code.temporary("done", ir::Type::i64);
  code.assign(done, wide(0));
  ir::Block& body = *ir::blocks_of(loop).front();
  const auto start = std::ranges::find_if(
      body, [&](const Stmt& each) { return each.location == loop.location && each.as<ir::If>() != nullptr; });
  body.insert(start == body.end() ? body.begin() : start + 1,
              {ir::Assign{done, done + wide(1)}, loop.location, true});
  const ir::LabelId after = site.procedure->label_count++;
  if (has_limit) {
    ir::Builder(program, body, loop.location)
        .add(ir::If{ir::combine(Op::greater_equal, done, site.left),
                    {{ir::Jump{after}, loop.location, true}}});
  }
  result.push_back(std::move(loop));
  if (has_limit) code.add(ir::Label{after});
  return done;
}

/// Gives the count. `common` is the trip count of every site, if they have one and the same.
Expr shorten(const MarkedLoop& site, std::int64_t limit, std::optional<std::int64_t> common,
             ir::Program& program, ir::Block& result) {
  ir::Builder code(program, result, site.stmt().location);
  Expr trips = code.remember("trips", site.trips());
  const auto cut_to = [&](const Expr& count) {
    Stmt copy = ir::copy_of({&site.stmt(), 1}, *site.procedure).front();
    auto& loop = std::get<ir::Do>(copy.what);
    loop.last = loop.first + ir::convert(count - wide(1), loop.first.type()) * loop.step;
    return copy;
  };
  if (limit == 0 || common == 0 || (common && limit % *common == 0)) {
    result.push_back(site.stmt());
  } else if (common > limit) {
    result.push_back(cut_to(wide(limit)));
  } else if (trips.is_constant()) {
    code.add(ir::If{ir::combine(Op::less_equal, trips, site.left),
                    {site.stmt()},
                    {cut_to(common ? wide(limit % *common) : site.left)}});
  } else {
    result.push_back(cut_to(code.remember("allowed", ir::combine(Op::min, trips, site.left))));
  }
  return trips;  // the simulator counts no more than the limit
}

void add_measured(const ir::Program& program, const ir::Block& block, int depth,
                  std::set<const Stmt*>& found) {
  for (const Stmt& stmt : block) {
    depth += calls(stmt, Routine::begin_measure) ? 1 : 0;
    const bool is_new = depth > 0 && found.insert(&stmt).second;
    for (const ir::Block* inner : ir::blocks_of(stmt)) add_measured(program, *inner, depth, found);
    if (is_new && stmt.as<ir::Call>() != nullptr)
      add_measured(program, program.procedures[stmt.as<ir::Call>()->procedure].body, 1, found);
    depth -= calls(stmt, Routine::end_measure) ? 1 : 0;
  }
}

}  // namespace

void mark_measured_part(ir::Program& program, const Measure& measure, ir::Diagnostics& diagnostics) {
  const std::size_t colon = measure.target.rfind(':');
  colon == std::string::npos ? mark_procedure(program, measure, diagnostics)
                             : mark_line(program, measure, colon, diagnostics);
}

void count_measured_iterations(ir::Program& program, const Measure& measure, ir::Diagnostics& diagnostics) {
  if (measured_statements(program).empty()) {
    diagnostics.error({}, fmt::format("--measure: the program can never reach {}", measure.target),
                      {"name a part that it runs"});
    return;
  }
  std::vector<MarkedLoop> sites;
  for (ir::Procedure& procedure : program.procedures) find_sites(procedure, procedure.body, sites);
  std::set<std::optional<std::int64_t>> counts;
  for (const MarkedLoop& site : sites) counts.insert(site.trips() ? site.trips().integer() : std::nullopt);
  for (const MarkedLoop& site : sites) {
    ir::Block counted;
    const Expr count = site.trips()
                           ? shorten(site, measure.limit, counts.size() == 1 ? *counts.begin() : std::nullopt,
                                     program, counted)
                           : count_one_by_one(site, measure.limit > 0, program, counted);
    ir::Block& block = *site.block;
    std::get<ir::CallRoutine>(block[site.end].what).arguments = {count};
    block.insert(block.erase(block.begin() + site.loop), counted.begin(), counted.end());
  }
}

std::set<const ir::Stmt*> measured_statements(const ir::Program& program) {
  std::set<const Stmt*> found;
  for (const ir::Procedure& procedure : program.procedures) add_measured(program, procedure.body, 0, found);
  return found;
}

}  // namespace sf95c::xform
