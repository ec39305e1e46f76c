#pragma once

// A way to keep some data in the SRF, and what the kinds of them share.

#include <variant>

#include "kernel_reuse/image_shape.h"
#include "stream_xform/lower/kernel/kernel_writer.h"
#include "stream_xform/search/expected_reuse.h"
#include "stream_xform/search/transfer_words.h"

namespace sf95c::reuse {

/// Slots for the strips of one load.
struct SlotsCandidate {
  int loop = 0;  ///< Its `id`.
  int step = 0;
  bool repeats_within_a_run = false;  ///< Several strips of one run load the same words.
};

struct ImageCandidate {
  ImageShape layout;
};

/// A window for the loops in one host loop whose loads of one array all slide at one pace.
struct WindowCandidate {
  ImageShape layout;
  xform::Slide slide;
  std::vector<int> loops;  ///< By `id`.
};

struct Candidate {
  std::variant<SlotsCandidate, ImageCandidate, WindowCandidate> kind;
  ir::VariableId array = ir::no_variable;
  ir::Statements scope;
  std::optional<std::int64_t> words;  ///< That would hold all of it, if that is known.
  std::int64_t likely_words = 1;      ///< If it is not.
  double saved_cycles = 0;            ///< Of the memory and the host, roughly, if all is held.
  bool is_whole_stream = false;       ///< If all is held, every user takes all of it.
  bool can_be_partial = true;

  bool is_image() const { return std::holds_alternative<ImageCandidate>(kind); }
};

/// Why a candidate cannot become a resident.
enum class Refusal { already_kept, too_few_words, relay_does_not_fit, strips_do_not_fit };

using ir::wide;
using xform::in_source_terms;
using xform::is_taken;
using xform::moves_with;
using xform::replaced;
using xform::round_up;
using xform::words_before;

inline ir::Expr either(const ir::Expr& a, const ir::Expr& b) {
  return ir::apply(ir::Op::logical_or, {a, b});
}

/// What all instances of the transfer cost in one run of the scope.
double cycles_spent(const plan::Transfer& transfer, const plan::StripLoop& loop, ir::Statements scope,
                    plan::Model& model);

/// A new flag, and the statement that sets one.
ir::Expr new_flag(const char* name, ir::Program& program);
ir::Stmt setting(const ir::Expr& flag, int value);

}  // namespace sf95c::reuse
