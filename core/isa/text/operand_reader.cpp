#include "core/isa/text/operand_reader.h"

#include <fmt/format.h>

#include "core/isa/text/literal.h"

namespace sf95c::isa::text {

Operand OperandReader::value(std::optional<Type> type) {
  if (at_number(scanner_)) return constant(read_number(scanner_, type));
  if (scanner_.accept("%")) {
    return ~static_cast<Operand>(
        scanner_.integer("an entry of the constants", 0, std::ssize(procedure_.constants) - 1));
  }
  const Token name = scanner_.name("a register, a number or the name of data");
  if (const std::optional<int> known = registers_.find(name.text)) return *known;
  if (const std::optional<int> data = declarations_.data.find(name.text)) {
    const bool has_offset = scanner_.at(Token::Kind::number);
    const std::int64_t offset = has_offset ? scanner_.integer("the offset", -largest_size, largest_size) : 0;
    return constant({Type::i64, static_cast<Bits>(declarations_.program.data[*data].address + offset)});
  }
  const Operand fresh = registers_.number_of(name.text);
  unassigned_[fresh] = name;
  return fresh;
}

Operand OperandReader::integer() {
  const Token token = scanner_.peek();
  const Operand operand = value();
  if (const std::optional<Constant> number = constant_of(operand); number && is_real(number->type)) {
    fail(token, fmt::format("{} is a real", token.text), "an integer is needed here");
  }
  return operand;
}

Operand OperandReader::clause(std::string_view keyword) {
  scanner_.expect(keyword);
  return integer();
}

Operand OperandReader::optional_clause(std::string_view keyword) {
  return scanner_.accept(keyword) ? integer() : no_operand;
}

std::pair<Operand, Operand> OperandReader::string() {
  const Token token = scanner_.peek();
  const std::string bytes = scanner_.string("a string");
  const Address address = declarations_.reserve(std::ssize(bytes), token);
  declarations_.program.data.push_back({"text", address, std::ssize(bytes), bytes});
  return {constant({Type::i64, static_cast<Bits>(address)}), constant({Type::i32, bytes.size()})};
}

Operand OperandReader::result(const Token& name) {
  if (!registers_.find(name.text) && declarations_.data.find(name.text)) {
    fail(name, fmt::format("{} is the address of data, so it cannot be assigned", name.text),
         fmt::format("use 'store.TYPE {}, VALUE', or give the register another name", name.text));
  }
  const Operand number = registers_.number_of(name.text);
  unassigned_.erase(number);
  return number;
}

Operand OperandReader::constant(const Constant& constant) {
  const auto next = static_cast<Operand>(~procedure_.constants.size());
  const auto [entry, is_new] = first_entries_.try_emplace({constant.type, constant.bits}, next);
  if (is_new) procedure_.constants.push_back(constant);
  return entry->second;
}

std::optional<Constant> OperandReader::constant_of(Operand operand) const {
  return operand < 0 ? std::optional(procedure_.constants.at(~operand)) : std::nullopt;
}

void OperandReader::read_constants() {
  do {
    const Constant number = read_number(scanner_, std::nullopt);
    const std::size_t entries = procedure_.constants.size();
    constant(number);
    procedure_.constants.resize(entries + 1, number);  // a repeated value has an entry of its own
  } while (scanner_.accept(","));
}

void OperandReader::finish() {
  for (const auto& [number, name] : unassigned_) {
    fail(name, fmt::format("{} is neither data nor a register that is ever assigned", name.text),
         "check its spelling, assign it, or declare it with 'data'");
  }
  procedure_.register_count = registers_.count();
}

}  // namespace sf95c::isa::text
