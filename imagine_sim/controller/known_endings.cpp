#include "imagine_sim/controller/known_endings.h"

#include <utility>

namespace sf95c::sim {
namespace {

/// A few megabytes, so that a long run needs no more memory than a short one.
constexpr std::size_t most_endings = 4096;

}  // namespace

const KnownEndings::Ending* KnownEndings::find(const Situation& situation) const {
  const auto found = endings_.find(situation);
  return found != endings_.end() ? &found->second : nullptr;
}

void KnownEndings::notice(Situation situation, Cycles now, const Activity& activity) {
  noticed_.push_back({std::move(situation), now, activity, port_.words_moved()});
}

void KnownEndings::extend(Cycles from, Cycles to) {
  if (from != alone_until_)
    std::erase_if(noticed_, [from](const Noticed& each) { return each.cycle < from; });
  alone_until_ = to;
}

void KnownEndings::learn(int streams, const Activity& activity) {
  if (endings_.size() + noticed_.size() > most_endings) endings_.clear();
  for (Noticed& each : noticed_) {
    Ending ending = {activity, port_.change_since(each.cycle, each.words_moved, streams)};
    accumulate(ending.activity, each.activity, -1);
    endings_.emplace(std::move(each.situation), std::move(ending));
  }
  noticed_.clear();
}

}  // namespace sf95c::sim
