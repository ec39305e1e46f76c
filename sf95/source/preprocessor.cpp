#include "sf95/source/preprocessor.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <sstream>
#include <system_error>

#include "sf95/error.h"

namespace sf95c::sf95 {
namespace {

/// Those of gfortran 12 on x86-64 Linux, so that a program takes the branches that it takes there.
constexpr const char* macros_of_gfortran = R"(
  __GFORTRAN__ _LANGUAGE_FORTRAN __GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __VERSION__="12.2.0"
  __GFC_INT_1__ __GFC_INT_2__ __GFC_INT_8__ __GFC_INT_16__ __GFC_REAL_10__ __GFC_REAL_16__
  __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412
  __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__
  _LP64 __LP64__ __CHAR_BIT__=8 __BIGGEST_ALIGNMENT__=16
  __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 __SIZEOF_POINTER__=8
  __SIZEOF_SIZE_T__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __SIZEOF_LONG_DOUBLE__=16
  __ATOMIC_RELAXED=0 __ATOMIC_CONSUME=1 __ATOMIC_ACQUIRE=2 __ATOMIC_RELEASE=3 __ATOMIC_ACQ_REL=4
  __ATOMIC_SEQ_CST=5 __FINITE_MATH_ONLY__=0 __NO_MATH_ERRNO__ __STDC_HOSTED__=0
  __pic__=2 __PIC__=2 __pie__=2 __PIE__=2)";

/// -undef leaves these.
constexpr std::array macros_of_c = {"__STDC_HOSTED__", "__STDC_VERSION__", "__STDC_UTF_16__",
                                    "__STDC_UTF_32__"};

/// A file without a name, for a standard stream of cpp.
class Capture {
 public:
  explicit Capture(std::string_view text = "") {
    if (!file_ || pwrite(descriptor(), text.data(), text.size(), 0) != std::ssize(text))
      throw std::system_error(errno, std::generic_category());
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
bool run(std::vector<std::string> words, const Capture* input, const Capture& output, const Capture& errors) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input != nullptr) posix_spawn_file_actions_adddup2(&actions, input->descriptor(), STDIN_FILENO);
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

std::string preprocess(const ir::SourceFile& source, const Options& options, ir::Location start) {
  // GCC's cpp and clang's must both know these.
  std::vector<std::string> words = {"cpp", "-traditional-cpp", "-undef", "-nostdinc", "-w", "-xc"};
  for (const char* each : macros_of_c) words.push_back(fmt::format("-U{}", each));
  std::istringstream macros(macros_of_gfortran);
  for (std::string each; macros >> each;) words.push_back("-D" + each);
  words.emplace_back("-D__SF95C__");
  for (const std::string& each : options.definitions) words.push_back("-D" + each);
  for (const std::string& each : options.include_folders) words.push_back("-I" + each);
  const std::string& path = source.name;
  std::error_code ignored;
  const bool is_piped = !std::filesystem::is_regular_file(path, ignored);
  words.push_back(is_piped ? "-" : path.starts_with('-') || path.starts_with('@') ? "./" + path : path);
  ir::Diagnostic refusal{.location = start, .message = "the C preprocessor refuses this file"};
  try {
    const Capture input(is_piped ? source.text : "");
    const Capture output;
    const Capture errors;
    if (run(std::move(words), is_piped ? &input : nullptr, output, errors)) return output.text();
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
