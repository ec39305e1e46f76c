#pragma once

// What keeps the outputs of a command from destroying its inputs, or the results of a study.

#include <sys/types.h>

#include <map>
#include <mutex>

#include "driver/failure.h"
#include "driver/options.h"

namespace sf95c::driver {

/// An output is a file that the command also uses. Nothing may be written after it.
struct Clash : Failure {
  Clash(const std::string& written, const std::string& used);
  std::string output;
};

/// Included files are known only after the front end, and data files only when the program opens them, so
/// each is shown to the guard as it turns up. Files are compared through symbolic and hard links. Threads may
/// share it.
class OutputGuard {
 public:
  /// Refuses, before any work is spent, an output that the command line also names or that cannot be written.
  explicit OutputGuard(const Options& options);

  // These throw `Clash` if a file is one of the outputs.
  void spare(const std::string& file);
  void spare(const std::vector<ir::SourceFile>& sources);

  /// For the initial bytes of the program's variables and constants. A text such as 'in.dat' counts as a file
  /// of the program, even if no run gets as far as its OPEN.
  void spare_if_named(const std::string& bytes);

  /// For an output that the command line does not name. Throws `Clash` if it has been spared.
  void admit(const std::string& output);

 private:
  using Names = std::map<std::pair<dev_t, ino_t>, std::string>;  ///< By inode.

  void spare_swept(const SweptKey& swept);

  std::vector<std::string> outputs_;
  Names hard_linked_;  ///< Outputs, as they were: a sweep parts its file from the other links at the start.
  std::mutex mutex_;
  Names spared_;
};

/// Keeps a file that is about to be replaced as FILE.old, or FILE.old2 and so on, and gives that name.
std::string set_aside(const std::string& path);

/// Returns it to its place.
void put_back(const std::string& path, const std::string& old);

/// Sets aside, with a warning, a file that holds the points of a sweep and is about to be replaced.
void save_study(const std::string& path, const Options& options, std::ostream& error);

}  // namespace sf95c::driver
