#include <iostream>

#include "driver/cli/command.h"
#include "driver/crash.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  sf95c::driver::report_crashes(arguments);
  return sf95c::driver::run_command(arguments, {std::cin, std::cout, std::cerr});
}
