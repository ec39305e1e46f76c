#include "imagine_sim/host/result_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

double as_double(isa::Type type, isa::Bits bits) {
  return isa::real_value(isa::Type::f64, isa::evaluate(isa::Op::to_f64, type, bits));
}

bool are_same(isa::Type type, isa::Bits one, isa::Bits other) {
  return isa::normalise(type, one) == isa::normalise(type, other) ||
         (std::isnan(as_double(type, one)) && std::isnan(as_double(type, other)));
}

std::string text_of(isa::Type type, isa::Bits bits) {
  if (type == isa::Type::f32) return fmt::format("{}", static_cast<float>(as_double(type, bits)));
  if (type == isa::Type::f64) return fmt::format("{}", as_double(type, bits));
  return fmt::format("{}", static_cast<std::int64_t>(isa::normalise(type, bits)));
}

[[noreturn]] void fail(std::string_view name, isa::Type type, isa::Bits expected, isa::Bits found,
                       std::string_view allowance) {
  throw RunError(
      fmt::format("check failed: {} is {} as streams, but {} on the host{}\n"
                  "unless arrays that the loop takes as distinct overlap, this is a fault of sf95c",
                  name, text_of(type, found), text_of(type, expected), allowance));
}

}  // namespace

void ResultCheck::remember(isa::Address address, isa::Type type, std::string_view array,
                           std::span<const isa::Bits> subscripts) {
  if (!addresses_.insert(address).second) return;
  auto name = std::ranges::find(arrays_, array);
  if (name == arrays_.end()) name = arrays_.emplace(name, array);
  Element element = {.address = address,
                     .first_subscript = subscripts_.size(),
                     .array = static_cast<int>(name - arrays_.begin()),
                     .rank = static_cast<std::uint8_t>(subscripts.size()),
                     .type = type};
  element.value = load(element);
  elements_.push_back(element);
  subscripts_.insert(subscripts_.end(), subscripts.begin(), subscripts.end());
}

void ResultCheck::rewind() {
  std::vector<isa::Bits> expected;
  expected.reserve(elements_.size());
  for (const Element& element : elements_) expected.push_back(load(element));

  // Last first, since elements of different sizes may share bytes.
  for (std::size_t index = elements_.size(); index-- > 0;) {
    Element& element = elements_[index];
    const std::span<std::byte> bytes = link_.access(element.address, size_of(element.type), true);
    std::memcpy(bytes.data(), &element.value, bytes.size());
    element.value = expected[index];
  }
}

void ResultCheck::compare() {
  for (const Element& element : elements_) {
    const isa::Bits found = load(element);
    if (!are_same(element.type, element.value, found))
      compare_scalar(name_of(element), element.type, element.value, found,
                     tolerances_[arrays_[element.array]]);
  }
  tolerances_.clear();
  elements_.clear();
  addresses_ = std::unordered_set<isa::Address>();  // `clear` would visit the buckets of the largest loop
  arrays_.clear();
  subscripts_.clear();
}

isa::Bits ResultCheck::load(const Element& element) const {
  const std::span<std::byte> bytes = link_.access(element.address, size_of(element.type), false);
  isa::Bits bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

std::string ResultCheck::name_of(const Element& element) const {
  std::string name = arrays_[element.array];
  for (int dimension = 0; dimension < element.rank; ++dimension) {
    name += fmt::format("{}{}", dimension == 0 ? '(' : ',', subscripts_[element.first_subscript + dimension]);
  }
  return element.rank == 0 ? name : name + ')';
}

void compare_scalar(std::string_view name, isa::Type type, isa::Bits expected, isa::Bits found,
                    double tolerance) {
  if (are_same(type, expected, found)) return;
  if (tolerance == 0) fail(name, type, expected, found, "");
  if (std::abs(as_double(type, expected) - as_double(type, found)) <= tolerance) return;
  fail(name, type, expected, found,
       fmt::format("; reordering explains a difference of {:.3g} at most", tolerance));
}

}  // namespace sf95c::sim
