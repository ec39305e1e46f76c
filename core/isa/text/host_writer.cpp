#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/isa/text/literal.h"
#include "core/isa/text/vocabulary.h"
#include "core/isa/text/writer.h"

namespace sf95c::isa::text {
namespace {

std::set<int> jump_targets(const Procedure& procedure) {
  std::set<int> targets;
  for (const HostInstruction& instruction : procedure.code) {
    if (const auto* jump = std::get_if<Jump>(&instruction.what)) targets.insert(jump->target);
    if (const auto* branch = std::get_if<Branch>(&instruction.what)) targets.insert(branch->target);
  }
  return targets;
}

class ProcedureWriter {
 public:
  ProcedureWriter(const Program& program, int index, const ProgramSpellings& spellings)
      : program_(program), procedure_(program.procedures[index]), index_(index), spellings_(spellings) {
    for (std::size_t entry = 0; entry < procedure_.constants.size(); ++entry) {
      first_entries_.try_emplace({procedure_.constants[entry].type, procedure_.constants[entry].bits}, entry);
    }
  }

  std::string write() const {
    std::string text = head() + constant_table();
    const std::set<int> targets = jump_targets(procedure_);
    std::optional<Place> place;
    for (int index = 0; index < std::ssize(procedure_.code); ++index) {
      const HostInstruction& instruction = procedure_.code[index];
      if (targets.contains(index)) text += fmt::format("L{}:\n", index);
      if (instruction.place != place) text += fmt::format("  line {}\n", spellings_.place(instruction.place));
      place = instruction.place;
      text += "    " + std::visit([this](const auto& what) { return this->text_of(what); }, instruction.what);
      if (instruction.charge != default_charge(instruction.what)) {
        text += fmt::format(" !{}", charge_names.at(static_cast<int>(instruction.charge)));
      }
      text += '\n';
    }
    return std::move(text) + "end\n";
  }

 private:
  std::string head() const {
    std::vector<std::string> parameters;
    parameters.reserve(procedure_.parameter_count);
    for (Operand number = 0; number < procedure_.parameter_count; ++number)
      parameters.push_back(operand(number));
    return fmt::format("procedure {}({}) registers {} frame {}\n", spellings_.procedures.declaration(index_),
                       comma_list(parameters), procedure_.register_count, procedure_.frame_bytes);
  }

  std::string constant_table() const {
    constexpr std::size_t per_line = 10;
    std::string text;
    for (std::size_t entry = 0; entry < procedure_.constants.size(); ++entry) {
      text += entry == 0 ? "  constants " : entry % per_line == 0 ? ",\n    " : ", ";
      text += number_text(procedure_.constants[entry], std::nullopt);
    }
    return text.empty() ? text : text + '\n';
  }

  /// A number stands for the first entry of the table that has its type and bits.
  bool is_first_of_its_value(Operand constant) const {
    const Constant& value = procedure_.constants.at(~constant);
    return static_cast<Operand>(first_entries_.at({value.type, value.bits})) == ~constant;
  }

  std::string operand(Operand operand, std::optional<Type> expected = std::nullopt) const {
    if (operand >= 0) return 'r' + std::to_string(operand);
    if (!is_first_of_its_value(operand)) return fmt::format("%{}", ~operand);
    return number_text(procedure_.constants[~operand], expected);
  }

  /// By the name of the data that it points into, if it is constant.
  std::string address(Operand address) const {
    if (address < 0 && is_first_of_its_value(address) && procedure_.constants[~address].type == Type::i64) {
      for (std::size_t index = 0; index < program_.data.size(); ++index) {
        const Bits offset = procedure_.constants[~address].bits - program_.data[index].address;
        if (offset >= static_cast<Bits>(program_.data[index].bytes)) continue;
        return offset == 0 ? spellings_.data[index] : fmt::format("{}+{}", spellings_.data[index], offset);
      }
    }
    return operand(address, Type::i64);
  }

  std::string operands(const std::vector<Operand>& list) const {
    std::vector<std::string> texts;
    texts.reserve(list.size());
    for (const Operand each : list) texts.push_back(operand(each));
    return comma_list(texts);
  }

  std::string assignment(Operand result) const { return result == no_operand ? "" : operand(result) + " = "; }

  std::string clause(std::string_view keyword, Operand value) const {
    return value == no_operand ? "" : fmt::format(" {} {}", keyword, operand(value));
  }

  std::string clause(std::string_view keyword, const std::vector<Tag>& tags) const {
    std::string text;
    for (const Tag& tag : tags) {
      text.empty() ? text.append(" ").append(keyword).append(" ") : text.append(", ");
      text += spellings_.tags[tag.name];
      if (tag.index != no_operand) text.append("[").append(operand(tag.index)).append("]");
    }
    return text;
  }

  std::string text_of(const Compute& compute) const {
    std::vector<std::string> texts(operand_count(compute.op));
    for (int index = 0; index < std::ssize(texts); ++index) {
      texts[index] = operand(compute.operands.at(index), operand_type(compute.op, compute.type, index));
    }
    return fmt::format("{}{}.{} {}", assignment(compute.result), name_of(compute.op), name_of(compute.type),
                       comma_list(texts));
  }
  std::string text_of(const Load& load) const {
    return fmt::format("{}load.{} {}", assignment(load.result), name_of(load.type), address(load.address));
  }
  std::string text_of(const Store& store) const {
    return fmt::format("store.{} {}, {}", name_of(store.type), address(store.address),
                       operand(store.value, store.type));
  }
  std::string text_of(const FrameAddress& frame) const {
    return fmt::format("{}frame_address {}", assignment(frame.result), frame.offset);
  }
  std::string text_of(const CheckBounds& check) const {
    return fmt::format("check_bounds {} array {} dimension {}",
                       operands({check.subscript, check.lower, check.upper}), quoted(check.array),
                       check.dimension);
  }
  static std::string text_of(const Jump& jump) { return fmt::format("jump L{}", jump.target); }
  std::string text_of(const Branch& branch) const {
    return fmt::format("jump L{}{}", branch.target, clause(branch.when ? "if" : "unless", branch.condition));
  }
  std::string text_of(const Call& call) const {
    return fmt::format("{}call {}({})", assignment(call.result), spellings_.procedures[call.procedure],
                       operands(call.arguments));
  }
  std::string text_of(const CallRoutine& call) const {
    const std::string_view letters = signature_of(call.routine).arguments;
    std::string text = assignment(call.result) + std::string(name_of(call.routine));
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
      const char letter = index < letters.size() ? letters[index] : '*';
      const Operand argument = call.arguments[index];
      text += index == 0 ? " " : ", ";
      text += letter == 'a' ? address(argument) : operand(argument, argument_type(letter));
    }
    return text;
  }
  std::string text_of(const Return& exit) const {
    return exit.value == no_operand ? "return" : "return " + operand(exit.value);
  }
  static std::string text_of(const EnterRegion& enter) {
    return enter.region == no_region ? "enter none" : fmt::format("enter region{}", enter.region);
  }
  static std::string text_of(const EnterLoop& enter) {
    return enter.loop == callers_loop ? "enter_loop none" : fmt::format("enter_loop loop{}", enter.loop);
  }
  std::string text_of(const Send& send) const {
    std::vector<std::string> arrays(send.arrays.size());
    std::ranges::transform(send.arrays, arrays.begin(), [](const std::string& each) { return quoted(each); });
    return std::visit([this](const auto& what) { return this->text_of(what); }, send.instruction) +
           clause("tag", send.ordering.tags) + clause("after_issue", send.ordering.after_issue) +
           clause("after", send.ordering.after_completion) +
           (arrays.empty() ? "" : fmt::format(" holds({})", comma_list(arrays)));
  }

  static const char* if_changed(bool present) { return present ? " if_changed" : ""; }

  std::string text_of(const WriteDescriptor& write) const {
    return fmt::format("write_descriptor {} start {} length {}{}", operand(write.number),
                       operand(write.start), operand(write.length), if_changed(write.if_changed));
  }
  std::string text_of(const WriteAddressRegister& write) const {
    std::string text = fmt::format("write_address_register {} base {} stride {} record {}{}",
                                   operand(write.number), address(write.base), operand(write.stride),
                                   operand(write.record_words), clause("index_limit", write.index_limit));
    if (write.element_bytes != WriteAddressRegister{}.element_bytes) {
      text += fmt::format(" element {}", write.element_bytes);
    }
    if (write.dealing != Dealing::by_word) {
      text += fmt::format(" dealing {}", dealing_names.at(static_cast<int>(write.dealing)));
    }
    return text + if_changed(write.if_changed);
  }
  std::string text_of(const WriteArgument& write) const {
    return fmt::format("write_argument {}{}", operands({write.number, write.value}),
                       if_changed(write.if_changed));
  }
  std::string text_of(const ReadResult& read) const {
    return fmt::format("{}read_result.{} {}", assignment(read.result), name_of(read.type),
                       operand(read.number));
  }
  std::string text_of(const ReadLength& read) const {
    return fmt::format("{}read_length {}", assignment(read.result), operand(read.descriptor));
  }

  std::string text_of(const Transfer& transfer) const {
    const std::string name = transfer.adds       ? fmt::format("add_stream.{}", name_of(*transfer.adds))
                             : transfer.is_store ? "store_stream"
                                                 : "load_stream";
    return fmt::format("{} {} address {}{}", name, operand(transfer.descriptor),
                       operand(transfer.address_register), clause("index", transfer.index_descriptor));
  }
  std::string text_of(const LoadMicrocode& load) const {
    return fmt::format("load_microcode {} start {} length {}", spellings_.kernels[load.kernel],
                       operand(load.staging_start), operand(load.staging_length));
  }
  std::string text_of(const RunKernel& run) const {
    return fmt::format("run {}({})", spellings_.kernels[run.kernel], operands(run.descriptors));
  }
  static std::string text_of(const Barrier& /*barrier*/) { return "barrier"; }

  const Program& program_;
  const Procedure& procedure_;
  int index_;
  const ProgramSpellings& spellings_;
  std::map<std::pair<Type, Bits>, std::size_t> first_entries_;
};

}  // namespace

std::string procedure_text(const Program& program, int index, const ProgramSpellings& spellings) {
  return ProcedureWriter(program, index, spellings).write();
}

}  // namespace sf95c::isa::text
