// Any bytes are refused with a place, or give a program that can be verified, and whose text reads back.

#include <cstdint>
#include <cstdlib>

#include "core/isa/text.h"
#include "core/isa/verifier.h"
#include "core/machine/presets.h"

using namespace sf95c;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Machine machine = preset("imagine");
  isa::Program program;
  try {
    program = isa::from_text(std::string(data, data + size), "input.stream");
  } catch (const isa::TextError& error) {
    if (error.line < 1) std::abort();
    return 0;
  }
  for (int kernel = 0; kernel < std::ssize(program.kernels); ++kernel) {
    if (program.kernels[kernel].microcode) isa::verify(program, kernel, machine);
  }
  isa::from_text(isa::to_text(program), "input.stream");
  return 0;
}
