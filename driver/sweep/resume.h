#pragma once

#include "driver/sweep/study.h"

namespace sf95c::driver {

/// The points in the CSV or JSON of an earlier sweep; none if there is no such file. Throws `Failure` unless
/// each is what this study would compute for its settings. They come without marks, which further points
/// would change.
std::vector<report::Point> earlier_points(const std::string& path, bool is_csv,
                                          const std::vector<SweptKey>& keys, Study& study);

}  // namespace sf95c::driver
