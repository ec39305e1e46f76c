#include "core/isa/routine.h"

#include <algorithm>
#include <array>

namespace sf95c::isa {
namespace {

constexpr std::array<std::string_view, routine_count> names = {"allocate",
                                                               "try_allocate",
                                                               "release",
                                                               "assign_text",
                                                               "compare_text",
                                                               "trimmed_length",
                                                               "stop",
                                                               "stop_code",
                                                               "stop_message",
                                                               "exit",
                                                               "fail",
                                                               "fail_if",
                                                               "program_argument",
                                                               "glance_at_clock",
                                                               "read_clock",
                                                               "begin_measure",
                                                               "end_measure",
                                                               "note_strip",
                                                               "count_flops",
                                                               "begin_write",
                                                               "begin_read",
                                                               "begin_internal_write",
                                                               "begin_internal_read",
                                                               "begin_file",
                                                               "io_integer",
                                                               "io_text",
                                                               "io_result",
                                                               "no_advance",
                                                               "catch_io_errors",
                                                               "write_integer",
                                                               "write_real",
                                                               "write_logical",
                                                               "write_text",
                                                               "write_complex",
                                                               "read_integer",
                                                               "read_real",
                                                               "read_logical",
                                                               "read_text",
                                                               "read_complex",
                                                               "begin_object",
                                                               "end_object",
                                                               "io_status",
                                                               "end_io",
                                                               "check_element",
                                                               "check_allow",
                                                               "check_rewind",
                                                               "check_compare",
                                                               "check_scalar"};
static_assert(names.back() == "check_scalar");

}  // namespace

std::string_view name_of(Routine routine) {
  return names.at(static_cast<int>(routine));
}

std::optional<Routine> routine_named(std::string_view name) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Routine>(found - names.begin());
}

}  // namespace sf95c::isa
