#pragma once

// Numbers and names as reports show them.

#include <cstdint>
#include <string>

namespace sf95c::report {

/// As in "1,250,000".
std::string grouped(std::int64_t count);

/// As in "12.5%".
std::string percent(double part, double whole);

/// As in "6.25 ms".
std::string duration(double seconds);

/// As in "3.20 mJ".
std::string energy(double joules);

std::string base_name(const std::string& path);

}  // namespace sf95c::report
