#include "stream_xform/directives.h"

#include <fmt/format.h>

#include <algorithm>

#include "stream_xform/direct/obstacle.h"
#include "stream_xform/fine/mapping.h"

namespace sf95c::xform {

using Kind = ir::Directive::Kind;

void Obedience::report(const ir::Program& program, ir::Diagnostics& diagnostics) const {
  for (const ir::Procedure& procedure : program.procedures) {
    for (const ir::Directive* directive : directives_on(program, procedure.body)) {
      const auto outcome = outcomes_.find(directive);
      const bool is_tried = outcome != outcomes_.end();
      const bool forbids = directive->kind == Kind::unroll && directive->numbers[0] == 1;
      if (forbids || (is_tried && !outcome->second)) continue;
      diagnostics.error(
          directive->location, "this directive cannot be obeyed",
          {is_tried ? *outcome->second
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

Demands demands_on(const Nest& nest, const ir::Program& program) {
  Demands demands{Vector(nest.depth()), Vector(nest.depth())};
  for (const ir::Directive* directive : directives_on(program, nest.statements)) {
    const Vector& numbers = directive->numbers;
    if (directive->kind == Kind::strip) demands.strip = numbers[0];
    demands.is_one_kernel = demands.is_one_kernel || directive->kind == Kind::kernel;
    for (const Member& member : nest.members) {
      const auto own = std::ranges::find_if(
          member.source, [&](const ir::Stmt* each) { return directive->applies_to(each->location); });
      if (own == member.source.end() || (directive->kind != Kind::tile && directive->kind != Kind::unroll))
        continue;
      if (std::ssize(numbers) > member.source.end() - own) {
        throw Obstacle(fmt::format("it gives {} sizes, and only {} loops are perfectly nested here",
                                   numbers.size(), member.source.end() - own));
      }
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        (directive->kind == Kind::tile
             ? demands.tile
             : demands.unroll)[member.loop_of_counter[own - member.source.begin() + i]] = numbers[i];
      }
    }
  }
  return demands;
}

std::optional<Mapping> unrolled(Mapping mapping, const Demands& demands) {
  constexpr std::int64_t most_rounds = 64;
  for (int loop = 0; loop < std::ssize(demands.unroll); ++loop) {
    const std::int64_t copies = demands.unroll[loop];
    if (copies == 0) continue;
    if (loop == mapping.jammed && copies > 1) {
      mapping.jam = static_cast<int>(copies);
    } else if (loop == mapping.across && mapping.shape == Mapping::Shape::register_tile &&
               copies <= most_rounds) {
      mapping.rounds = static_cast<int>(copies);
    } else if (copies > 1 || loop == mapping.jammed) {
      return std::nullopt;
    }
  }
  return mapping;
}

}  // namespace sf95c::xform
