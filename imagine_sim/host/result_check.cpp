#include "imagine_sim/host/result_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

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

[[noreturn]] void fail(std::string_view name, std::string_view expected, std::string_view found,
                       std::string_view allowance) {
  throw RunError(
      fmt::format("check failed: {} is {} as streams, but {} on the host{}\n"
                  "unless arrays that the loop takes as distinct overlap, this is a fault of sf95c",
                  name, found, expected, allowance));
}

bool is_within(double difference, double tolerance) {
  return std::isinf(tolerance) || std::abs(difference) <= tolerance;
}

std::string explanation(double rounding, double tolerance) {
  return fmt::format("; rounding explains a difference of {:.6g}, give or take {:.3g}", rounding, tolerance);
}

}  // namespace

void ResultCheck::remember(isa::Address address, isa::Type type, std::string_view array,
                           std::span<const isa::Bits> subscripts) {
  const auto [place, is_new] = places_.try_emplace(address, elements_.size());
  if (!is_new) return follow(elements_[place->second]);
  auto name = std::ranges::find(arrays_, array);
  if (name == arrays_.end()) name = arrays_.emplace(name, array);
  Element element = {.address = address,
                     .first_subscript = subscripts_.size(),
                     .array = static_cast<int>(name - arrays_.begin()),
                     .rank = static_cast<std::uint8_t>(subscripts.size()),
                     .type = type};
  element.value = load(element);
  follow(element);
  elements_.push_back(element);
  subscripts_.insert(subscripts_.end(), subscripts.begin(), subscripts.end());
}

void ResultCheck::follow(Element& element) const {
  const double value = as_double(element.type, load(element));
  element.travel += std::abs(value - element.latest);
  element.latest = value;
  ++element.updates;
}

void ResultCheck::rewind() {
  link_.take_losses();  // of loops that are not compared
  for (Element& element : elements_) follow(element);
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
  cluster_losses_ = link_.take_losses();
  for (const Element& element : elements_) {
    const isa::Bits found = load(element);
    if (are_same(element.type, element.value, found)) continue;
    const Allowance& allowance = allowances_[arrays_[element.array]];
    const double tolerance = allowance.sum ? element.bound() : allowance.tolerance;
    compare_scalar(name_of(element), element.type, element.value, found, {tolerance});
  }
  for (int array = 0; array < std::ssize(arrays_); ++array) {
    if (const Allowance& allowance = allowances_[arrays_[array]]; allowance.sum)
      compare_table(array, allowance);
  }
  allowances_.clear();
  elements_.clear();
  places_ = decltype(places_)();  // `clear` would visit the buckets of the largest loop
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

double ResultCheck::Element::bound() const {
  if (!std::isfinite(travel)) return std::numeric_limits<double>::infinity();
  const double epsilon =
      type == isa::Type::f32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  return std::numeric_limits<double>::denorm_min() + epsilon * static_cast<double>(updates) * travel;
}

/// By how much the clusters' sum should exceed the host's. After an overflow the tolerance covers that.
double ResultCheck::rounding_of(const Allowance& allowance) const {
  if (!allowance.sum) return 0;
  const auto losses = cluster_losses_.find(*allowance.sum);
  const double rounding = allowance.host_loss - (losses != cluster_losses_.end() ? losses->second : 0);
  return std::isfinite(rounding) ? rounding : 0;
}

void ResultCheck::compare_table(int array, const Allowance& allowance) const {
  double expected = 0;
  double difference = 0;
  for (const Element& element : elements_) {
    if (element.array != array) continue;
    expected += element.latest;
    difference += as_double(element.type, load(element)) - element.latest;
  }
  const double rounding = rounding_of(allowance);
  if (!std::isfinite(expected) || is_within(difference - rounding, allowance.tolerance)) return;
  fail("the total of " + arrays_[array], fmt::format("{}", expected),
       fmt::format("{}", expected + difference), explanation(rounding, allowance.tolerance));
}

void ResultCheck::compare_scalar(std::string_view name, isa::Type type, isa::Bits expected, isa::Bits found,
                                 const Allowance& allowance) const {
  const double rounding = rounding_of(allowance);
  const bool is_same = are_same(type, expected, found);
  if (is_same && (!allowance.sum || !std::isfinite(as_double(type, found)))) return;
  if (allowance.tolerance == 0) fail(name, text_of(type, expected), text_of(type, found), "");
  if (is_within(as_double(type, found) - as_double(type, expected) - rounding, allowance.tolerance)) return;
  fail(name, text_of(type, expected), text_of(type, found), explanation(rounding, allowance.tolerance));
}

}  // namespace sf95c::sim
