#include "core/isa/verifier/lifetimes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/isa/verifier/form.h"

namespace sf95c::isa::verifier {
namespace {

template <class Predicate>
bool any_operation(const OtherKernels& kernels, Predicate predicate) {
  return std::ranges::any_of(kernels, [&](const Microcode* kernel) {
    return std::ranges::any_of(
        kernel->words, [&](const MicroWord& word) { return std::ranges::any_of(word.ops, predicate); });
  });
}

bool any_writes(const OtherKernels& kernels, const LrfRegister& place) {
  return any_operation(kernels,
                       [&](const MicroOp& op) { return std::ranges::count(op.destinations, place) > 0; });
}

bool any_reads(const OtherKernels& kernels, const LrfRegister& place) {
  return any_operation(kernels, [&](const MicroOp& op) {
    return operand_register(op, 0) == place || operand_register(op, 1) == place ||
           operand_register(op, 2) == place;
  });
}

Objection too_early(int reader, const LrfRegister& place, int writer) {
  return {reader, fmt::format("{} is read too early, while the result of word {} is still in flight to it",
                              describe(place), writer)};
}

Objection objection_to(const UnwrittenRead& read) {
  if (read.in_flight_from) return too_early(read.word, read.place, *read.in_flight_from);
  return {read.word,
          fmt::format("{}: it reads {}, which nothing has written, for some trip counts if not for all",
                      describe(*read.op), describe(read.place))};
}

/// A write that is never read, nor overwritten, nor awaited, harms nothing.
std::optional<Objection> objection_to(const Write& write) {
  if (write.is_read) return std::nullopt;
  if (write.read_in_flight_by) return too_early(*write.read_in_flight_by, write.place, write.word);
  if (!write.overwritten_by) return std::nullopt;
  return Objection{write.word,
                   fmt::format("{}: its result in {} is overwritten by word {} before anything reads it",
                               describe(*write.op), describe(write.place), *write.overwritten_by)};
}

}  // namespace

std::vector<Objection> check_lifetimes(const Microcode& microcode, const Paths& paths,
                                       const OtherKernels& others, const Machine& machine) {
  std::vector<Objection> objections;
  const auto add = [&](const Objection& objection) {
    const auto same = [&](const Objection& old) {
      return old.word == objection.word && old.message == objection.message;
    };
    if (std::ranges::none_of(objections, same)) objections.push_back(objection);
  };
  for (const UnwrittenRead& read : paths.unwritten_reads) {
    if (!any_writes(others, read.place)) add(objection_to(read));
  }

  // A value may be unread only because a constant trip count ends its loop at another copy, or never skips a
  // loop whose mask spares the value. Such a value is read for some other count.
  std::optional<Paths> varied;
  for (std::size_t index = 0; index < paths.writes.size(); ++index) {
    const std::optional<Objection> objection = objection_to(paths.writes[index]);
    if (!objection) continue;
    if (!varied) varied = follow_paths(microcode, machine, ConstantTrips::varied);
    const Write& write = varied->writes[index];
    if (!write.is_read && !(write.outlives_kernel && any_reads(others, write.place))) add(*objection);
  }
  return objections;
}

}  // namespace sf95c::isa::verifier
