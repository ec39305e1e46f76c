#pragma once

// Sizes and names as people type them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sf95c {

std::string lower_case(std::string_view text);

/// The bytes in "4096", "64KiB", "64 KB", "64k" or "1.5MiB". Every prefix is a power of 1024.
std::optional<std::int64_t> parse_size(std::string_view text);

/// In the largest unit that divides it, as in "128KiB".
std::string format_size(std::int64_t bytes);

/// The candidate that `typed` most resembles. What stands before a dot may be wrong or left out.
std::string_view nearest(std::string_view typed, const std::vector<std::string_view>& candidates);

/// As in "a, b or c".
std::string alternatives(const std::vector<std::string_view>& names);

}  // namespace sf95c
