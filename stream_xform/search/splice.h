#pragma once

#include "stream_xform/context.h"

namespace sf95c::xform {

/// Whole statements as one strip loop with rings, which has its sizes but no `id` yet.
struct ReadyCover {
  plan::Cover cover;
  plan::StripLoop loop;
  std::string schedule_text;
};

/// Time tiles and staggered runs, by their first statements.
using ReadyCovers = std::map<const ir::Stmt*, ReadyCover>;

/// The plans without rings, which those must beat. Their loops have places and registers.
struct Rivals {
  const plan::Region& best;
  const plan::Region&
      spare;  ///< As it runs where a cover's condition fails: with no residents, in the longest strips.
};

/// The region with each of the ready covers in front of what it has for those statements, which is
/// kept as a spare if the cover's condition can fail. A ready cover that would take a part of another is left
/// out.
plan::Region with_ready_covers(plan::Region mapped, const ReadyCovers& covers, Context& context);

}  // namespace sf95c::xform
