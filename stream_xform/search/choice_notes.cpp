#include "stream_xform/search/choice_notes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/ir/edit.h"
#include "core/ir/quote.h"
#include "dc_matrix/print.h"

namespace sf95c::xform {
namespace {

/// The source's counter, from the first part that has one of its own.
const ir::Variable* variable_of(const dc::Schedule& schedule, int loop, const ir::Program& program) {
  const ir::Variable* found = nullptr;
  for (const dc::Part& part : schedule.parts) {
    int row = 0;
    while (row < part.transform.rows() && part.transform(row, loop) == 0) ++row;
    const ir::Stmt& source = *part.loops[row < part.transform.rows() ? row : loop];
    if (found == nullptr || found->is_temporary)
      found = &program.variables[source.as<ir::Do>()->counter.variable()];
  }
  return found;
}

/// The counters of an array statement have no names, and are known by their dimensions.
std::string name_of(const ir::Variable& counter) {
  return counter.meaning.empty() ? counter.name : fmt::format("<{}>", counter.meaning);
}

std::string counter_of(const dc::Schedule& schedule, int loop, const ir::Program& program) {
  return schedule.lags ? std::array{"step", "slice", "row", "point"}.at(loop)
                       : name_of(*variable_of(schedule, loop, program));
}

std::string name_of(dc::Layout layout) {
  return std::array{"unshared", "shared", "woven", "transposed"}.at(static_cast<std::size_t>(layout));
}

std::string name_of(Role role) {
  return std::array{"host", "strip", "serial", "jam", "cluster"}.at(static_cast<std::size_t>(role));
}

std::string name_of(Home::Place place) {
  return std::array{"SRF", "SRF ring", "scratchpad", "LRF", "argument"}.at(static_cast<std::size_t>(place));
}

std::string transfers_text(bool is_loaded, bool is_stored) {
  return is_loaded ? (is_stored ? "load, store" : "load") : (is_stored ? "store" : "none");
}

bool may_end_early(const ir::Stmt& stmt) {
  return ir::is_loop(stmt) && !ir::is_closed(ir::body_of(stmt));
}

bool ends_early(const Choice& choice) {
  return std::ranges::any_of(choice.loops.front().calls(), [](const plan::KernelCall* call) {
    return std::ranges::any_of(call->code().loops, &isa::TripCount::may_end, &isa::MicroLoop::trips);
  });
}

void add_roles(const MappedNest& nest, const ir::Program& program, std::vector<std::string>& notes) {
  const dc::Schedule& schedule = nest.schedule;
  const auto loop = [&](int number) {
    const ir::Variable& counter = *variable_of(schedule, number, program);
    return counter.meaning.empty() ? fmt::format("the {} loop", counter.name)
                                   : "the loop over " + counter.meaning;
  };
  const bool has_loops_inside = nest.has_all_inside();
  if (nest.form == MappedNest::Form::edge) {
    if (schedule.along() != no_loop)
      notes.emplace_back("it takes a word from each row, so that the rows can stay in the SRF");
  } else if (schedule.depth() > 1 || has_loops_inside) {
    std::string roles = loop(schedule.across()) + " runs across the clusters";
    if (schedule.along() != no_loop) {
      roles += fmt::format(", and {} {}", loop(schedule.along()),
                           schedule.runs_rounds() ? "around it in the kernel" : "in order in each");
    }
    notes.push_back(std::move(roles));
  }
  for (const dc::Collapse& each : schedule.collapses)
    notes.push_back(loop(each.outer) + " is collapsed into another");
  if (schedule.has_lattices()) notes.emplace_back("its rows are short, so a kernel works out their indices");
  if (schedule.skew > 0)
    notes.push_back(
        fmt::format("it is skewed into a wavefront: each row runs {} behind the one before", schedule.skew));
  if (const int rounds = schedule.copies_of(schedule.across()); rounds > 1)
    notes.push_back(fmt::format("a register tile holds {} rounds of the clusters", rounds));
  if (schedule.jammed() != no_loop) notes.push_back(loop(schedule.jammed()) + " is unrolled and jammed");
  const std::vector<int> serial = schedule.loops_with(Role::serial);
  if (!schedule.runs_rounds() && serial.size() > 1)
    notes.push_back("a kernel call takes many tiles along " + loop(serial.front()));
}

}  // namespace

std::vector<std::string> describe(const Choice& choice, const ir::Program& program) {
  const MappedNest& nest = choice.nest;
  const dc::Schedule& schedule = nest.schedule;
  std::vector<std::string> notes;
  add_roles(nest, program, notes);
  switch (nest.form) {
    case MappedNest::Form::rectangle:
      notes.emplace_back("its bounds move with its counters, so it runs as a rectangle");
      break;
    case MappedNest::Form::unrolled: notes.emplace_back("the loops inside it are unrolled"); break;
    case MappedNest::Form::inner_loops:
      notes.emplace_back("each cluster runs the loops inside it in order");
      if (ends_early(choice)) {
        notes.emplace_back("an inner loop ends when no cluster is active");
      } else if (const ir::Stmt* loop = ir::find_stmt(schedule.statements, may_end_early)) {
        notes.push_back(fmt::format(
            "the loop at line {} runs to its bound, and a mask drops the iterations after its exit",
            loop->location.line));
      }
      break;
    case MappedNest::Form::inner_loop:
      notes.emplace_back(
          "each cluster runs the loops inside it as one, each some iterations behind the one before");
      break;
    case MappedNest::Form::inner_nests: notes.emplace_back("the loops inside it are fused"); break;
    default: break;
  }
  if (schedule.layout == dc::Layout::woven)
    notes.emplace_back("swizzles take its records apart, or put them together");
  if (choice.scratchpad_words > 0) {
    notes.push_back(
        fmt::format("it is tiled for {} words of the scratchpad{}", choice.scratchpad_words,
                    schedule.layout == dc::Layout::transposed ? ", where swizzles transpose it" : ""));
  }

  std::set<std::string> unstored;
  for (const Site site : schedule.sites()) {
    if (nest.access(site).stored != no_node && !schedule.use(site).stores)
      unstored.insert(ir::name_for_user(schedule.use(site).access.array, program));
  }
  for (const ir::VariableId array : nest.body().privates) unstored.insert(ir::name_for_user(array, program));
  if (!unstored.empty())
    notes.push_back(fmt::format("values of {} stay on the chip", fmt::join(unstored, ", ")));
  return notes;
}

std::string one_line(const dc::Schedule& schedule, const ir::Program& program) {
  std::vector<std::string> levels;
  for (const dc::Level& level : schedule.levels) {
    if (schedule.trips[level.loop].integer() == 1 && (level.role == Role::host || schedule.lags)) continue;
    levels.push_back(
        fmt::format("{} {}{}", name_of(level.role), counter_of(schedule, level.loop, program),
                    level.role == Role::jam || level.copies > 1 ? fmt::format(" x{}", level.copies) : ""));
  }
  std::string text = fmt::format("{}; {}", fmt::join(levels, ", "), name_of(schedule.layout));
  if (schedule.parts.size() > 1) text += fmt::format(", {} nests", schedule.parts.size());
  if (!schedule.collapses.empty()) text += schedule.has_lattices() ? ", collapsed by index" : ", collapsed";
  if (schedule.skew > 0) text += fmt::format(", skew {}", schedule.skew);
  if (schedule.lags)
    text += fmt::format(", lags {} and {} a step", fmt::join(schedule.lags->parts, " "), schedule.lags->step);
  return text;
}

std::string to_string(const MappedNest& nest, const std::vector<Home>& homes, const ir::Program& program) {
  const dc::Schedule& schedule = nest.schedule;
  std::vector<std::string> loops;
  loops.reserve(schedule.trips.size());
  for (int loop = 0; loop < schedule.depth(); ++loop)
    loops.push_back(fmt::format("{} ({})", counter_of(schedule, loop, program),
                                dc::index_text(schedule.trips[loop], program)));
  std::string text =
      fmt::format("  loops   {}\n  levels  {}\n\n", fmt::join(loops, ", "), one_line(schedule, program));

  dc::Table cells = {{"reference", "matrix", "offset", "use"}};
  for (const Site site : schedule.sites()) {
    const dc::Use& use = schedule.use(site);
    if (schedule.lags && !use.loads && !use.stores) continue;
    const std::string what = use.feed                  ? "fed"
                             : use.loads || use.stores ? dc::uses(use.loads ? 1 : 0, use.stores ? 1 : 0)
                                                       : "passed on";
    cells.push_back(
        {schedule.lags ? program.variables[use.access.array].name : ir::to_source(use.element, program),
         dc::matrix_text(use.access, program), dc::offset_text(use.access, program), what});
  }
  if (cells.size() > 1) text += dc::aligned(cells, 2) + "\n";

  cells = {{"data", "references", "home", "transfers"}};
  for (const Home& home : homes) {
    cells.push_back({ir::to_source(home.element, program), std::to_string(home.references),
                     name_of(home.place), transfers_text(home.is_loaded, home.is_stored)});
  }
  return cells.size() > 1 ? text + dc::aligned(cells, 2) + "\n" : text;
}

}  // namespace sf95c::xform
