#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "machine/machine.h"

namespace sf95c::sim {

/// What a program sees beside its console: its arguments, its files and its clock.
class Environment {
 public:
  enum class Use {
    once,        ///< It changes the real files.
    repeatable,  ///< The same, but `rewind` can follow.
    isolated,    ///< It changes only copies of its own, which go when this does. `rewind` can follow.
  };

  /// The first argument is the program's name.
  explicit Environment(std::vector<std::string> arguments = {"a.out"}, Use use = Use::once)
      : arguments_(std::move(arguments)), use_(use) {}
  Environment(const Environment&) = delete;
  ~Environment();

  /// The next run is isolated, finds the files as the last one did, and reads the same times from the clock.
  void rewind();

  const std::vector<std::string>& arguments() const { return arguments_; }

  /// Where the file of that name lies. This and the next may throw std::filesystem::filesystem_error.
  std::filesystem::path path_of(const std::string& name, bool may_change);
  std::filesystem::path new_scratch_path();

  /// Of an isolated run: copies the files that it has written. Those below the current folder keep their
  /// relative paths, and the others lie below `to`/outside.
  void keep_files(const std::filesystem::path& to) const;

  Cycles read_clock(Cycles now);

 private:
  const std::filesystem::path& folder();
  void remove_folder();

  std::vector<std::string> arguments_;
  Use use_;
  std::filesystem::path folder_;  ///< Of its own, made when first needed.
  std::set<std::filesystem::path> copied_;
  int scratch_count_ = 0;
  std::vector<Cycles> times_;
  std::size_t next_time_ = 0;
};

}  // namespace sf95c::sim
