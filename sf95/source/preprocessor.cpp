#include "sf95/source/preprocessor.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <sstream>
#include <system_error>

#include "sf95/error.h"

namespace sf95c::sf95 {
namespace {

class Capture {
 public:
  Capture() {
    if (!file_) throw std::system_error(errno, std::generic_category());
  }
  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string all(lseek(descriptor(), 0, SEEK_END), '\0');
    std::rewind(file_.get());
    all.resize(std::fread(all.data(), 1, all.size(), file_.get()));
    return all;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

/// Tells whether it succeeded. No shell sees the words.
bool run(std::vector<std::string> words, const Capture& output, const Capture& errors) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

std::string preprocess(const std::string& path, const Options& options, ir::Location start) {
  // A program takes the branches that it takes under gfortran.
  std::vector<std::string> words = {"cpp",
                                    "-traditional-cpp",
                                    "-undef",
                                    "-nostdinc",
                                    "-w",
                                    "-xc",
                                    "-fno-diagnostics-show-caret",
                                    "-D__GFORTRAN__",
                                    "-D__GNUC__=12",
                                    "-D_LANGUAGE_FORTRAN",
                                    "-D__SF95C__"};
  for (const std::string& each : options.definitions) words.push_back("-D" + each);
  for (const std::string& each : options.include_folders) words.push_back("-I" + each);
  words.push_back(path.starts_with('-') || path.starts_with('@') ? "./" + path : path);
  ir::Diagnostic refusal{.location = start, .message = "the C preprocessor refuses this file"};
  try {
    const Capture output;
    const Capture errors;
    if (run(std::move(words), output, errors)) return output.text();
    std::istringstream lines(errors.text());
    for (std::string line; std::getline(lines, line);) refusal.notes.push_back(line);
  } catch (const std::system_error& error) {
    fail(start, fmt::format("cannot run the C preprocessor, cpp: {}", error.what()),
         "install it, or give the file the extension .f or .f90 if it needs none");
  }
  refusal.notes.emplace_back("-I names a folder of headers, and -D defines a macro");
  throw SourceError(refusal);
}

}  // namespace sf95c::sf95
