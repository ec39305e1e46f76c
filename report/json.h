#pragma once

#include <string>

#include "report/result.h"
#include "report/sweep.h"

namespace sf95c::report {

/// docs/results.md describes the keys. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Result& result);

/// An array of results, each with its `sweep`, `status` and `message`.
std::string to_json(const std::vector<Point>& points);

struct Scalar {
  std::string name;   ///< Its keys in the JSON, joined by dots.
  std::string value;  ///< Empty for null.
  bool is_text = false;
};

/// The figures of the JSON that are in no array. Every result has the same names.
std::vector<Scalar> scalars_of(const Result& result);

}  // namespace sf95c::report
