#include "driver/report/figures.h"

#include <fmt/format.h>

#include "driver/report/result.h"

namespace sf95c::report {
namespace {

std::string with_prefix(double amount, const char* unit) {
  if (amount >= 1) return fmt::format("{:.2f} {}", amount, unit);
  if (amount >= 1e-3) return fmt::format("{:.2f} m{}", amount * 1e3, unit);
  return fmt::format("{:.2f} u{}", amount * 1e6, unit);
}

}  // namespace

std::string grouped(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string percent(double part, double whole) {
  return fmt::format("{:.1f}%", 100 * ratio(part, whole));
}

std::string duration(double seconds) {
  return with_prefix(seconds, "s");
}

std::string energy(double joules) {
  return with_prefix(joules, "J");
}

std::string base_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace sf95c::report
