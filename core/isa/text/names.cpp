#include "core/isa/text/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/isa/text/literal.h"
#include "core/machine/words.h"

namespace sf95c::isa::text {

void Names::declare(const Token& name, int number) {
  if (!numbers_.emplace(name.text, number).second) {
    fail(name, fmt::format("there is already a {} called {}", kind_, name.text),
         "give one of them another name");
  }
}

std::string Names::read_declaration(Scanner& scanner, std::size_t number) {
  const Token name = scanner.name(fmt::format("the name of the {}", kind_));
  declare(name, static_cast<int>(number));
  return scanner.accept("named") ? scanner.string("a name in quotes") : std::string(name.text);
}

std::optional<int> Names::find(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

int Names::number_of(const Token& name) const {
  if (const std::optional<int> number = find(name.text)) return *number;
  std::vector<std::string_view> known;
  for (const auto& [other, number] : numbers_) known.push_back(other);
  fail(name, fmt::format("there is no {} called {}", kind_, name.text),
       known.empty() ? "declare it"
                     : fmt::format("declare it, or did you mean '{}'?", nearest(name.text, known)));
}

int Names::read(Scanner& scanner) const {
  return number_of(scanner.name(fmt::format("the name of a {}", kind_)));
}

void Variables::declare(std::string_view name, int number) {
  numbers_[name] = number;
  count_ = std::max(count_, number + 1);
}

std::optional<int> Variables::find(std::string_view name) const {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  const std::optional<int> number = number_after({&prefix_, 1}, name);
  return number && *number < numbered_ ? number : std::nullopt;
}

int Variables::number_of(std::string_view name) {
  if (const std::optional<int> number = find(name)) return *number;
  return numbers_[name] = count_++;
}

int read_variable_count(Scanner& scanner) {
  constexpr int most = 1 << 22;  // later stages keep tables of this size
  return static_cast<int>(scanner.integer("the count", 0, most));
}

std::optional<int> number_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  int number = 0;
  const auto [end, error] = std::from_chars(name.begin() + prefix.size(), name.end(), number);
  return error == std::errc() && end == name.end() ? std::optional(number) : std::nullopt;
}

int read_choice(Scanner& scanner, std::span<const std::string_view> words) {
  std::string list;
  for (int index = 0; index < std::ssize(words); ++index) {
    if (scanner.accept(words[index])) return index;
    list += fmt::format("{}'{}'",
                        index == 0                      ? ""
                        : index + 1 < std::ssize(words) ? ", "
                                                        : " or ",
                        words[index]);
  }
  scanner.fail_expecting(list);
}

Mnemonic::Mnemonic(const Token& name) : token(name), stem(name.text.substr(0, name.text.find('.'))) {
  if (stem.size() < name.text.size()) type = read_type(name, name.text.substr(stem.size() + 1));
}

Type Mnemonic::required_type() const {
  if (type) return *type;
  fail(token, fmt::format("{} needs a type", stem),
       fmt::format("write {0}.i32 or {0}.f32, for example", stem));
}

std::optional<Op> Mnemonic::op() const {
  const std::optional<Op> named = op_named(stem);
  if (named && !is_defined(*named, required_type())) {
    std::string remedy = "it exists for:";
    for (const Type other : {Type::i8, Type::i16, Type::i32, Type::i64, Type::f32, Type::f64}) {
      if (is_defined(*named, other)) remedy += fmt::format(" {}", name_of(other));
    }
    fail(token, fmt::format("there is no {} of an {}", stem, name_of(required_type())), remedy);
  }
  return named;
}

std::string suggest_mnemonic(const Mnemonic& typed, std::vector<std::string_view> others) {
  for (int op = 0; op < op_count; ++op) others.push_back(name_of(static_cast<Op>(op)));
  others.emplace_back("end");
  return fmt::format("did you mean '{}'? docs/stream-format.md lists them all", nearest(typed.stem, others));
}

std::string_view compute_form(Op op) {
  constexpr auto forms = std::to_array<std::string_view>(
      {"RESULT = OPERATION.TYPE A", "RESULT = OPERATION.TYPE A, B", "RESULT = OPERATION.TYPE A, B, C"});
  return forms.at(operand_count(op) - 1);
}

}  // namespace sf95c::isa::text
