#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/ir/diagnostics.h"

namespace sf95c::dc {

/// Why a loop cannot have some schedule. It becomes a remark, or the cause of a refused directive.
struct Obstacle {
  std::string cause;
  std::string remedy;
  std::vector<ir::Location> places;
  bool needs_wider_words = false;
  bool is_incidental = false;  ///< Another schedule of the same nest avoids it, so it explains nothing.
  std::string lacks;           ///< Of a kernel: the key of the machine that is too small for it.
};

/// What a step has made, or why it could not.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : outcome_(std::move(value)) {}
  Result(Obstacle obstacle) : outcome_(std::move(obstacle)) {}

  explicit operator bool() const { return outcome_.index() == 0; }
  T& operator*() { return std::get<T>(outcome_); }
  const T& operator*() const { return std::get<T>(outcome_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Obstacle& obstacle() const { return std::get<Obstacle>(outcome_); }

 private:
  std::variant<T, Obstacle> outcome_;
};

}  // namespace sf95c::dc
