#pragma once

// For --check: compares what a loop gives as streams with what it gave on the host.

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "imagine_sim/host/processor_link.h"

namespace sf95c::sim {

class ResultCheck {
 public:
  explicit ResultCheck(ProcessorLink& link) : link_(link) {}

  /// The host is about to assign the element.
  void remember(isa::Address address, isa::Type type, std::string_view array,
                std::span<const isa::Bits> subscripts);

  /// Until `compare`, the elements of the array may differ by so much.
  void allow(std::string_view array, double tolerance) { tolerances_[std::string(array)] = tolerance; }

  /// Takes the elements' values as the expected ones, and gives them back those that they had at first.
  void rewind();

  /// Throws `RunError` at the first element that is not as expected, and forgets them all.
  void compare();

 private:
  struct Element {
    isa::Address address = 0;
    isa::Bits value = 0;  ///< The old one until `rewind`, then the expected one.
    std::size_t first_subscript = 0;
    int array = 0;
    std::uint8_t rank = 0;
    isa::Type type = isa::Type::i32;
  };

  isa::Bits load(const Element& element) const;
  std::string name_of(const Element& element) const;

  ProcessorLink& link_;
  std::vector<Element> elements_;
  std::unordered_set<isa::Address> addresses_;
  std::vector<std::string> arrays_;
  std::map<std::string, double> tolerances_;
  std::vector<std::int64_t> subscripts_;
};

/// Throws `RunError` if the values differ by more than the tolerance, or in any bit if that is 0.
void compare_scalar(std::string_view name, isa::Type type, isa::Bits expected, isa::Bits found,
                    double tolerance);

}  // namespace sf95c::sim
