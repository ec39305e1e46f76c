#include "stream_xform/directives.h"

#include <fmt/format.h>

#include <algorithm>

namespace sf95c::xform {

namespace {

using Kind = ir::Directive::Kind;

std::string with_line(const dc::Obstacle& obstacle) {
  const bool has_line = !obstacle.places.empty() && obstacle.places.front().line > 0;
  return has_line ? fmt::format("at line {}, {}", obstacle.places.front().line, obstacle.cause)
                  : obstacle.cause;
}

}  // namespace

void DirectiveOutcomes::report(const ir::Program& program, ir::Diagnostics& diagnostics) const {
  for (const ir::Procedure& procedure : program.procedures) {
    for (const ir::Directive* directive : directives_on(program, procedure.body)) {
      const auto outcome = outcomes_.find(directive);
      const bool is_tried = outcome != outcomes_.end();
      const bool forbids = directive->kind == Kind::unroll && directive->numbers[0] == 1;
      if (forbids || (is_tried && !outcome->second)) continue;
      diagnostics.error(
          directive->location, "this directive cannot be obeyed",
          {is_tried ? with_line(*outcome->second)
                    : "its loop calls a procedure, does input or output, or is kept on the host",
           "without it the program runs; --remarks says what becomes of the loop"});
    }
  }
}

std::vector<const ir::Directive*> directives_on(const ir::Program& program, ir::Statements statements) {
  std::vector<const ir::Directive*> found;
  for (const ir::Directive& directive : program.directives) {
    const auto is_its_loop = [&](const ir::Stmt& stmt) {
      return ir::is_loop(stmt) && directive.applies_to(stmt.location);
    };
    if (directive.kind >= Kind::strip && ir::find_stmt(statements, is_its_loop) != nullptr)
      found.push_back(&directive);
  }
  return found;
}

dc::Result<Demands> demands_on(const dc::Schedule& schedule, const ir::Program& program) {
  Demands demands{dc::Vector(schedule.depth()), dc::Vector(schedule.depth())};
  for (const ir::Directive* directive : directives_on(program, schedule.statements)) {
    const dc::Vector& numbers = directive->numbers;
    if (directive->kind == Kind::strip) demands.strip = numbers[0];
    demands.is_one_kernel = demands.is_one_kernel || directive->kind == Kind::kernel;
    if (directive->kind != Kind::tile && directive->kind != Kind::unroll) continue;
    for (const dc::Part& part : schedule.parts) {
      const auto own = std::ranges::find_if(
          part.loops, [&](const ir::Stmt* each) { return directive->applies_to(each->location); });
      if (own == part.loops.end()) continue;
      const auto first = own - part.loops.begin();
      if (std::ssize(numbers) > part.transform.rows() - first) {
        return dc::Obstacle{fmt::format("it gives {} sizes, and only {} loops are perfectly nested here",
                                        numbers.size(), part.transform.rows() - first)};
      }
      dc::Vector& asked = directive->kind == Kind::tile ? demands.tile : demands.unroll;
      for (int i = 0; i < std::ssize(numbers); ++i) {
        for (int loop = 0; loop < schedule.depth(); ++loop) {
          if (part.transform(first + i, loop) != 0) asked[loop] = numbers[i];
        }
      }
    }
  }
  return demands;
}

}  // namespace sf95c::xform
