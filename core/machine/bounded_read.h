#pragma once

#include <array>
#include <istream>
#include <optional>
#include <string>

namespace sf95c {

constexpr std::size_t most_source_bytes = std::size_t{8} << 20U;
constexpr std::size_t most_machine_file_bytes = std::size_t{1} << 20U;

/// Of a file that sf95c has written: a `.stream` program, or the results of a sweep.
constexpr std::size_t most_stored_bytes = std::size_t{1} << 30U;

/// All that is left of the stream, which may be endless. Nothing if that is more than `most` bytes.
inline std::optional<std::string> read_at_most(std::istream& stream, std::size_t most) {
  std::string text;
  std::array<char, 1U << 14U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    if (text.size() + stream.gcount() > most) return std::nullopt;
    text.append(block.data(), stream.gcount());
  }
  return text;
}

}  // namespace sf95c
