#pragma once

#include <gtest/gtest.h>

#include "driver/cli/command.h"
#include "tests/scratch_folder.h"

namespace sf95c::driver {

constexpr const char* scale = R"(program scale
  real :: a(3000), factor
  read *, factor
  do i = 1, 3000
    a(i) = factor * i + 1
  end do
  print '(f8.1)', a(3000)
end
)";

struct Ending {
  int status;
  std::string output;
  std::string error;
};

class Command : public testing::Test {
 protected:
  Command() { folder.write("scale.f95", scale); }

  static Ending sf95c(const std::string& line) {
    std::vector<std::string> arguments;
    std::istringstream words(line);
    for (std::string word; words >> word;) arguments.push_back(word);
    std::istringstream input("2.0\n");
    std::ostringstream output;
    std::ostringstream error;
    const int status = run_command(arguments, {input, output, error});
    return {status, output.str(), error.str()};
  }

  /// The JSON result from its output to its last counter.
  static std::string figures(const std::string& line) {
    const Ending ending = sf95c(line + " --simulate --json -");
    EXPECT_EQ(ending.status, 0) << ending.error;
    const std::size_t first = ending.output.find("\"output\"");
    return ending.output.substr(first, ending.output.find("\"simulation\"") - first);
  }

  ScratchFolder folder;
};

}  // namespace sf95c::driver
