#pragma once

// Most loops are no stencil, so an obstacle is an ordinary outcome, and is returned.

#include <functional>
#include <optional>
#include <variant>

#include "stream_xform/direct/obstacle.h"

namespace sf95c::xform::stencil {

/// Empty if nothing is in the way.
using Refusal = std::optional<Obstacle>;

/// A value, or why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : outcome_(std::move(value)) {}
  Result(Obstacle obstacle) : outcome_(std::move(obstacle)) {}

  explicit operator bool() const { return std::holds_alternative<T>(outcome_); }
  T& operator*() { return std::get<T>(outcome_); }
  const T& operator*() const { return std::get<T>(outcome_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Obstacle& obstacle() const { return std::get<Obstacle>(outcome_); }

 private:
  std::variant<T, Obstacle> outcome_;
};

/// Runs code of other folders, which throws an `Obstacle` or `sched::DoesNotFit` to refuse.
[[nodiscard]] Refusal refusal_of(const std::function<void()>& work);

}  // namespace sf95c::xform::stencil
