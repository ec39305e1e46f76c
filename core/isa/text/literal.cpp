#include "core/isa/text/literal.h"

#include <fmt/format.h>

#include <charconv>

#include "core/isa/arithmetic.h"

namespace sf95c::isa::text {
namespace {

template <class T, class... Base>
std::errc parse(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return end == text.end() ? error : std::errc::invalid_argument;
}

template <class T>
std::errc parse_as(std::string_view text, Bits& bits) {
  T value = 0;
  const std::errc error = parse(text, value);
  bits = to_bits(value);
  return error;
}

std::errc parse_bits(std::string_view text, Type type, Bits& bits) {
  if (text.starts_with("0x")) return parse(text.substr(2), bits, 16);
  switch (type) {
    case Type::i8: return parse_as<std::int8_t>(text, bits);
    case Type::i16: return parse_as<std::int16_t>(text, bits);
    case Type::i32: return parse_as<std::int32_t>(text, bits);
    case Type::i64: return parse_as<std::int64_t>(text, bits);
    case Type::f32: return parse_as<float>(text, bits);
    default: return parse_as<double>(text, bits);
  }
}

Type type_as_spelled(std::string_view text) {
  Bits bits = 0;
  const std::errc error = parse_bits(text, Type::i32, bits);
  if (error == std::errc::invalid_argument) return Type::f32;
  return error == std::errc() && (!text.starts_with("0x") || bits >> 32 == 0) ? Type::i32 : Type::i64;
}

std::string plain_text(const Constant& constant) {
  const bool is_nan = is_real(constant.type) && std::isnan(real_value(constant.type, constant.bits));
  if (is_nan || normalise(constant.type, constant.bits) != constant.bits) {
    return fmt::format("0x{:x}", constant.bits);
  }
  if (!is_real(constant.type)) return std::to_string(from_bits<std::int64_t>(constant.bits));
  const std::string text = constant.type == Type::f32 ? fmt::format("{}", from_bits<float>(constant.bits))
                                                      : fmt::format("{}", from_bits<double>(constant.bits));
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

}  // namespace

bool at_number(const Scanner& scanner) {
  return scanner.at(Token::Kind::number) || scanner.at("inf") || scanner.at("nan");
}

Constant read_number(Scanner& scanner, std::optional<Type> expected) {
  if (!at_number(scanner)) scanner.fail_expecting("a number");
  const Token token = scanner.take();
  const std::string_view text = token.text.substr(token.text.starts_with('+') ? 1 : 0);
  Constant constant = {expected.value_or(type_as_spelled(text))};
  if (scanner.accept(":")) {
    const Token suffix = scanner.name("a type");
    constant.type = read_type(suffix, suffix.text);
  }
  const std::errc error = parse_bits(text, constant.type, constant.bits);
  if (error == std::errc::result_out_of_range) {
    fail(token, fmt::format("{} is out of the range of an {}", token.text, name_of(constant.type)),
         "use a wider type, or give the bits in hexadecimal");
  }
  if (error != std::errc()) {
    fail(token, fmt::format("'{}' is not an {}", token.text, name_of(constant.type)),
         "an integer is written as -12, a real as 2.5 or 1e-3, and the bits of either as 0x3f80");
  }
  return constant;
}

std::string number_text(const Constant& constant, std::optional<Type> expected) {
  std::string text = plain_text(constant);
  if (expected.value_or(type_as_spelled(text)) == constant.type) return text;
  return fmt::format("{}:{}", text, name_of(constant.type));
}

Type read_type(const Token& token, std::string_view name) {
  if (const std::optional<Type> type = type_named(name)) return *type;
  fail(token, fmt::format("'{}' is not a type", name), "the types are i8, i16, i32, i64, f32 and f64");
}

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\') text += '\\';
    if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return text + '"';
}

}  // namespace sf95c::isa::text
