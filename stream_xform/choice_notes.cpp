#include "stream_xform/choice_notes.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace sf95c::xform {
namespace {

std::string role_of(const Choice& choice, int loop, const ir::Program& program) {
  const auto counter_of = [&](const Member& member) -> const ir::Variable& {
    return program.variables[member.loops[loop].counter.variable()];
  };
  const std::vector<Member>& members = choice.nest.members;
  const auto named =
      std::ranges::find_if(members, [&](const Member& each) { return !counter_of(each).is_temporary; });
  return fmt::format("the {} loop", counter_of(named != members.end() ? *named : members.front()).name);
}

}  // namespace

std::vector<std::string> describe(const Choice& choice, const ir::Program& program) {
  const Mapping& mapping = choice.mapping;
  const Nest& nest = choice.nest;
  std::vector<std::string> notes;
  if (nest.is_edge) {
    if (mapping.along != no_loop)
      notes.emplace_back("it takes a word from each row, so that the rows can stay in the SRF");
  } else if (nest.depth() > 1) {
    std::string roles = role_of(choice, mapping.across, program) + " runs across the clusters";
    if (mapping.along != no_loop) {
      roles +=
          fmt::format(", and {} {}", role_of(choice, mapping.along, program),
                      mapping.shape == Mapping::Shape::rows ? "around it in the kernel" : "in order in each");
    }
    notes.push_back(std::move(roles));
  }
  for (int loop = 0; loop < nest.depth(); ++loop) {
    const ir::Do& source = *nest.members.front().source[loop]->as<ir::Do>();
    if (nest.loops[loop].trips.integer() == 1 &&
        ir::trip_count(source.first, source.last, source.step).integer() != 1) {
      notes.push_back(role_of(choice, loop, program) + " is collapsed into another");
    }
  }
  if (!nest.is_edge &&
      std::ranges::any_of(nest.members, [](const Member& each) { return each.stand_in != nullptr; }))
    notes.emplace_back("its bounds move with its counters, so it runs as a rectangle");
  if (mapping.weaves) notes.emplace_back("swizzles take its records apart, or put them together");
  if (mapping.shape == Mapping::Shape::wavefront) {
    notes.push_back(
        fmt::format("it is skewed into a wavefront: each row runs {} behind the one before", mapping.skew));
  }
  if (mapping.rounds > 1)
    notes.push_back(fmt::format("a register tile holds {} rounds of the clusters", mapping.rounds));
  if (mapping.jammed != no_loop)
    notes.push_back(role_of(choice, mapping.jammed, program) + " is unrolled and jammed");

  if (mapping.swept != no_loop)
    notes.push_back("a kernel call takes many tiles along " + role_of(choice, mapping.swept, program));
  if (choice.scratchpad_words > 0) {
    notes.push_back(fmt::format("it is tiled for {} words of the scratchpad{}", choice.scratchpad_words,
                                mapping.turns ? ", where swizzles transpose it" : ""));
  }

  std::set<std::string> unstored;
  for (const Member& member : nest.members) {
    for (std::size_t access = 0; access < member.forms.size(); ++access) {
      if (member.body.accesses[access].stored == no_node || member.is_kept[access]) continue;
      unstored.insert(program.variables[member.forms[access].array].name);
    }
  }
  if (!unstored.empty())
    notes.push_back(fmt::format("values of {} stay on the chip", fmt::join(unstored, ", ")));
  return notes;
}

}  // namespace sf95c::xform
