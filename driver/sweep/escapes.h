#pragma once

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <string>

namespace sf95c::driver {

/// Each byte but letters, digits and the `plain` ones becomes %XX, as in a URL.
inline std::string escaped(std::string_view text, std::string_view plain) {
  std::string result;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain = std::isalnum(byte) != 0 || plain.find(each) != std::string_view::npos;
    result += is_plain ? std::string(1, each) : fmt::format("%{:02X}", byte);
  }
  return result;
}

inline std::string unescaped(std::string text) {
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    unsigned char byte = 0;
    if (text[at] == '%' && std::from_chars(&text[at + 1], &text[at + 3], byte, 16).ptr == &text[at + 3])
      text.replace(at, 3, 1, static_cast<char>(byte));
  }
  return text;
}

}  // namespace sf95c::driver
