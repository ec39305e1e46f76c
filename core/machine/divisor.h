#pragma once

#include <bit>
#include <cstdint>

namespace sf95c {

/// Divides numbers that are not negative by one positive constant, with a multiplication and a shift
/// (Granlund and Montgomery, 1994). Every access needs several divisions by counts of the machine.
class Divisor {
 public:
  explicit Divisor(std::int64_t divisor)
      : divisor_(divisor),
        shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor) - 1))),
        is_power_of_two_(std::has_single_bit(static_cast<std::uint64_t>(divisor))),
        reciprocal_(static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift_)) / divisor) + 1) {}

  std::int64_t value() const { return divisor_; }
  std::int64_t quotient(std::int64_t number) const {
    const __uint128_t product = __uint128_t{static_cast<std::uint64_t>(number) * 2} * reciprocal_;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(product >> 64) >> shift_);
  }
  std::int64_t quotient_up(std::int64_t number) const { return quotient(number + divisor_ - 1); }
  std::int64_t remainder(std::int64_t number) const {
    return is_power_of_two_ ? number & (divisor_ - 1) : number - quotient(number) * divisor_;
  }

 private:
  std::int64_t divisor_;
  int shift_;
  bool is_power_of_two_;
  std::uint64_t reciprocal_;
};

}  // namespace sf95c
