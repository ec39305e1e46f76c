// The first line is a FORMAT. Items of each type are written with it, and read with it from the other lines.

#include <array>
#include <cstdint>
#include <cstring>
#include <sstream>

#include "imagine_sim/host/io/input_output.h"
#include "imagine_sim/run_error.h"

using namespace sf95c::sim;

namespace {

/// Widths and repeat counts of four digits only make long records, slowly.
bool has_large_number(std::string_view format) {
  int digits = 0;
  for (const char each : format) {
    digits = each >= '0' && each <= '9' ? digits + 1 : each == ' ' ? digits : 0;
    if (digits > 3) return true;
  }
  return false;
}

void transfer(io::Direction direction, io::Category category, const std::string& format, std::string record) {
  std::stringstream unused;
  const Console console{unused, unused, unused};
  Environment environment;
  io::InputOutput statements(console, environment);
  io::InputOutput::Pending& pending = statements.begin(direction == io::Direction::read ? "read" : "write");
  pending.internal_file = record;
  if (!format.empty()) pending.format = format;
  std::array<char, 8> item = {};
  std::memcpy(item.data(), record.data(), item.size());
  try {
    for (const std::size_t bytes : {8, 4, 8})
      statements.transfer(direction, {category, {item.data(), bytes}});
    statements.end();
  } catch (const RunError&) {  // a message is a fair answer
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  const std::string format = text.substr(0, text.find('\n'));
  try {
    io::parse_format(format);
  } catch (const io::IoError&) {
    if (!format.empty()) return 0;
  }
  if (has_large_number(format)) return 0;
  std::string record = text.substr(std::min(format.size() + 1, size));
  record.resize(400, ' ');
  using enum io::Category;
  for (const io::Category category : {integer, real, logical, character}) {
    for (const io::Direction direction : {io::Direction::read, io::Direction::write})
      transfer(direction, category, format, record);
  }
  return 0;
}
