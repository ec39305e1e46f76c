#pragma once

// For --check: compares what a loop gives as streams with what it gave on the host.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "imagine_sim/host/processor_link.h"

namespace sf95c::sim {

/// How far a value may be from the host's: not in any bit, if the tolerance is 0.
struct Allowance {
  double tolerance = 0;

  /// Of a reordered sum, whose roundings on both sides are known, and so need no tolerance: its number as in
  /// core/isa/sum_marks.h, and what the host's additions have rounded away.
  std::optional<int> sum;
  double host_loss = 0;
};

class ResultCheck {
 public:
  explicit ResultCheck(ProcessorLink& link) : link_(link) {}

  /// The host is about to assign the element.
  void remember(isa::Address address, isa::Type type, std::string_view array,
                std::span<const isa::Bits> subscripts);

  /// It holds until `compare`, for each element of the array; or, if the array is a sum, for their total.
  void allow(std::string_view array, const Allowance& allowance) {
    allowances_[std::string(array)] = allowance;
  }

  /// Takes the elements' values as the expected ones, and gives them back those that they had at first.
  void rewind();

  /// Throws `RunError` at the first element that is not as expected, and forgets them all.
  void compare();

  /// After `compare`. Throws `RunError` if the values differ by more than is allowed.
  void compare_scalar(std::string_view name, isa::Type type, isa::Bits expected, isa::Bits found,
                      const Allowance& allowance) const;

 private:
  struct Element {
    isa::Address address = 0;
    isa::Bits value = 0;  ///< The old one until `rewind`, then the expected one.
    std::size_t first_subscript = 0;
    int array = 0;
    std::uint8_t rank = 0;
    isa::Type type = isa::Type::i32;

    // The values that the host has given it, as far as they bound the rounding of a sum.
    std::int64_t updates = 0;
    double latest = 0;
    double travel = 0;  ///< The magnitudes of the first, and of all changes.

    /// How far two orders of its additions may end apart.
    double bound() const;
  };

  void follow(Element& element) const;
  void compare_table(int array, const Allowance& allowance) const;
  double rounding_of(const Allowance& allowance) const;
  isa::Bits load(const Element& element) const;
  std::string name_of(const Element& element) const;

  ProcessorLink& link_;
  std::vector<Element> elements_;
  std::unordered_map<isa::Address, std::size_t> places_;  ///< In `elements_`.
  std::vector<std::string> arrays_;
  std::map<std::string, Allowance> allowances_;
  std::map<int, double> cluster_losses_;  ///< By sum, between `rewind` and `compare`.
  std::vector<std::int64_t> subscripts_;
};

}  // namespace sf95c::sim
