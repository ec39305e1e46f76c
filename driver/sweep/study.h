#pragma once

#include "driver/outputs.h"
#include "driver/report/sweep/origin.h"
#include "driver/report/sweep/point.h"
#include "driver/run.h"
#include "driver/sweep/shared_input.h"
#include "driver/sweep/translations.h"

namespace sf95c::driver {

/// What the points of a sweep have in common, and the way from a point's settings to its result. Threads may
/// share it.
class Study {
 public:
  Study(Options options, OutputGuard& guard, std::istream& input);

  std::shared_ptr<const Translation> translation(const std::vector<Override>& settings);

  /// What is known of a point before it runs: its keys, and if its machine can exist, that machine's keys and
  /// area.
  std::map<std::string, std::string> design(const std::vector<Override>& settings) const;

  /// What a point that runs now would have.
  report::Origin origin(const std::vector<Override>& settings, bool reads_input);

  bool is_machine_of(const report::Origin& theirs, const std::vector<Override>& settings);

  /// A point that cannot be, or that fails, says why. Throws `Failure` if its output cannot be kept or it
  /// uses an output of the command, and whatever the watchers throw.
  report::Point run(const std::vector<Override>& settings, const std::vector<sim::Observer*>& watchers);

 private:
  Options options_at(const std::vector<Override>& settings) const;
  std::shared_ptr<FlopCount> flop_count(const report::RunOptions& options);

  Options options_;
  OutputGuard& guard_;
  std::uint32_t options_checksum_;
  SharedInput input_;
  Translations translations_;
  std::shared_ptr<SharedWork> shared_work_ = std::make_shared<SharedWork>();
  std::mutex mutex_;  ///< For the next.
  std::map<std::vector<std::vector<std::string>>, std::shared_ptr<FlopCount>> flop_counts_;
};

}  // namespace sf95c::driver
