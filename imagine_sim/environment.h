#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/machine/machine.h"

namespace sf95c::sim {

/// What a program sees beside its console: its arguments, its files and its clock.
class Environment {
 public:
  enum class Use {
    once,        ///< It changes the real files.
    repeatable,  ///< The same, but `replay` can follow.
    isolated,    ///< It changes only copies of its own, which go when this does. `replay` can follow.
  };

  /// The first argument is the program's name.
  explicit Environment(std::vector<std::string> arguments = {"a.out"}, Use use = Use::once)
      : arguments_(std::move(arguments)), use_(use) {}
  Environment(const Environment&) = delete;
  ~Environment();

  /// For another run, which is isolated, finds the files as this one did, and reads the same times from the
  /// clock. This one must outlive it.
  Environment replay() const { return Environment(this); }

  const std::vector<std::string>& arguments() const { return arguments_; }

  /// Where the file of that name lies. This and the next may throw std::filesystem::filesystem_error.
  std::filesystem::path path_of(const std::string& name, bool may_change);
  std::filesystem::path new_scratch_path();

  /// A pipe or a device does not give its bytes twice. So a run notes what it reads each time that it opens
  /// one, in the text that this gives, or in none if that is null.
  std::string* new_recording();

  /// In a replay, a file that stands for the next one that the earlier run opened. Otherwise the same path.
  std::filesystem::path recorded_instead_of(const std::filesystem::path& pipe);

  /// What the run does next depends on the file: on its contents, or on whether it exists.
  void will_consult(const std::string& name);

  /// Nothing of what the file held will be left.
  void will_replace(const std::string& name) { settled_.insert(name); }

  /// Of an isolated run: where each file that it has written lies. The key is its path from the current
  /// folder, or for a file elsewhere one that starts with outside/.
  std::map<std::filesystem::path, std::filesystem::path> written_files() const;

  Cycles read_clock(Cycles now);

  /// What these throw ends the run, whatever errors the program catches.
  struct FileWatchers {
    using Watcher = std::function<void(const std::string& name)>;
    Watcher on_use;    ///< Before the program touches a file of that name.
    Watcher on_input;  ///< Once, if it consults the file as it was before the run.
  };
  FileWatchers watchers;

 private:
  explicit Environment(const Environment* earlier)
      : arguments_(earlier->arguments_), use_(Use::isolated), earlier_(earlier), times_(earlier->times_) {}

  std::filesystem::path copy_of(const std::filesystem::path& real) const;
  const std::filesystem::path& folder();

  std::vector<std::string> arguments_;
  Use use_;
  const Environment* earlier_ = nullptr;
  std::filesystem::path folder_;  ///< Of its own, made when first needed.
  std::set<std::filesystem::path> copied_;
  std::set<std::string> settled_;  ///< The names that have been consulted or replaced.
  int scratch_count_ = 0;
  std::deque<std::string> recordings_;
  std::size_t next_recording_ = 0;
  std::vector<Cycles> times_;
  std::size_t next_time_ = 0;
};

}  // namespace sf95c::sim
