#pragma once

// A way to keep some data in the SRF, and what the kinds of them share.

#include <functional>

#include "stream_xform/organise/tiler.h"
#include "stream_xform/search/transfer_words.h"

namespace sf95c::reuse {

struct Candidate {
  ir::VariableId array = ir::no_variable;
  ir::Statements scope;
  std::optional<std::int64_t> words;  ///< That would hold all of it, if that is known.
  std::int64_t likely_words = 1;      ///< If it is not.
  double saved_cycles = 0;            ///< Of the memory and the host, roughly, if all is held.
  bool is_whole_stream = false;       ///< If all is held, every user takes all of it.

  bool can_be_partial = true;
  bool is_image = false;

  /// If present, how much of so much room it had best take, by the closed form.
  std::function<std::int64_t(const plan::Region&, std::int64_t room)> best_words;

  /// Gives the region a resident of at most so many words. False if that cannot be, as after an earlier
  /// candidate.
  std::function<bool(plan::Region&, std::int64_t words)> take;
};

using xform::in_source_terms;
using xform::is_taken;
using xform::moves_with;
using xform::replaced;
using xform::round_up;
using xform::wide;
using xform::words_before;

inline ir::Expr either(const ir::Expr& a, const ir::Expr& b) {
  return ir::apply(ir::Op::logical_or, {a, b});
}

/// The statements that the loop stands for.
ir::Statements statements_of(const plan::StripLoop& loop, const plan::Region& region);

double likely_trips(const ir::Stmt& host_loop);

/// What all instances of the transfer cost in one run of the scope.
double cycles_spent(const plan::Transfer& transfer, const plan::StripLoop& loop, ir::Statements scope,
                    plan::Model& model);

/// A new flag, and the statement that sets one.
ir::Expr new_flag(const char* name, ir::Program& program);
ir::Stmt setting(const ir::Expr& flag, int value);

}  // namespace sf95c::reuse
