#pragma once

// What a point was computed from, beside its swept keys. --resume compares these.

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "driver/report/result.h"

namespace sf95c::report {

/// Each part is a checksum. Those of the machine and the options cover what differs from the defaults, so a
/// release that adds a key or an option leaves them as they are.
struct Origin {
  std::uint32_t program = 0;
  std::uint32_t machine = 0;
  std::uint32_t options = 0;
  std::uint32_t input = 0;  ///< 0 if the program did not read standard input.
};

/// Texts that differ only in the ends of their lines have the same.
std::uint32_t checksum_of_texts(const std::vector<std::string_view>& texts);
std::uint32_t checksum_of_bytes(std::istream& stream);
std::uint32_t checksum_of(const Machine& machine);

/// What a point has that was stored without area and energy. It covers no key that only prices, and equals no
/// checksum of the other kind.
std::uint32_t unpriced_checksum_of(const Machine& machine);

/// Of those that can change a result and are not in the other parts.
std::uint32_t checksum_of(const RunOptions& options);

/// It starts with the version of the files of points: "v1-".
std::string to_string(const Origin& origin);
std::optional<Origin> origin_in(const std::string& text);

}  // namespace sf95c::report
