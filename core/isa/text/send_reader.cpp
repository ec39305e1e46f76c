#include <fmt/format.h>

#include "core/isa/text/operand_reader.h"
#include "core/isa/text/vocabulary.h"

namespace sf95c::isa::text {
namespace {

class SendReader {
 public:
  SendReader(Scanner& scanner, OperandReader& operands, Declarations& declarations)
      : scanner_(scanner), operands_(operands), declarations_(declarations) {}

  std::optional<StreamInstruction> read_instruction(const Mnemonic& mnemonic, Operand result) {
    const std::string_view name = mnemonic.token.text;
    if (name == "write_descriptor") return read_write_descriptor();
    if (name == "write_address_register") return read_write_address_register();
    if (name == "write_argument") return read_write_argument();
    if (name == "load_stream" || name == "store_stream") return read_transfer(name == "store_stream");
    if (mnemonic.stem == "add_stream") return read_transfer(true, mnemonic.required_type());
    if (name == "read_length") {
      scanner_.set_form("R = read_length DESCRIPTOR [ORDERING]");
      return ReadLength{result, operands_.integer()};
    }
    if (name == "load_microcode") return read_load_microcode();
    if (name == "run") return read_run();
    if (name == "barrier") {
      scanner_.set_form("barrier [ORDERING]");
      return Barrier{};
    }
    if (mnemonic.stem != "read_result") return std::nullopt;
    scanner_.set_form("R = read_result.TYPE NUMBER [ORDERING]");
    return ReadResult{result, operands_.integer(), mnemonic.required_type()};
  }

  Ordering read_ordering() {
    Ordering ordering;
    while (true) {
      if (scanner_.accept("tag")) {
        read_tags(ordering.tags, true);
      } else if (scanner_.accept("after_issue")) {
        read_tags(ordering.after_issue, false);
      } else if (scanner_.accept("after")) {
        read_tags(ordering.after_completion, false);
      } else {
        return ordering;
      }
    }
  }

 private:
  WriteDescriptor read_write_descriptor() {
    scanner_.set_form("write_descriptor NUMBER start WORD length WORDS [if_changed] [ORDERING]");
    return {operands_.integer(), operands_.clause("start"), operands_.clause("length"),
            scanner_.accept("if_changed")};
  }

  WriteAddressRegister read_write_address_register() {
    scanner_.set_form(
        "write_address_register NUMBER base ADDRESS [stride BYTES] [record WORDS] [index_limit N] [element "
        "4|8] "
        "[dealing HOW] [if_changed] [ORDERING]");
    WriteAddressRegister write = {.number = operands_.integer()};
    scanner_.expect("base");
    write.base = operands_.address();
    const Token after_base = scanner_.peek();
    write.stride = operands_.optional_clause("stride");
    write.record_words = scanner_.accept("record") ? operands_.integer() : operands_.constant({Type::i32, 1});
    write.index_limit = operands_.optional_clause("index_limit");
    if (scanner_.accept("element")) {
      write.element_bytes = read_choice(scanner_, std::to_array<std::string_view>({"4", "8"})) == 0 ? 4 : 8;
    }
    if (scanner_.accept("dealing"))
      write.dealing = static_cast<Dealing>(read_choice(scanner_, dealing_names));
    write.if_changed = scanner_.accept("if_changed");
    if (write.stride == no_operand) {
      const std::optional<Constant> record = operands_.constant_of(write.record_words);
      if (!record)
        fail(after_base, "the stride is missing", "give 'stride BYTES' here, as the record is not a number");
      write.stride = operands_.constant({Type::i64, record->bits * write.element_bytes});
    }
    return write;
  }

  WriteArgument read_write_argument() {
    scanner_.set_form("write_argument NUMBER, VALUE [if_changed] [ORDERING]");
    const Operand number = operands_.integer();
    scanner_.expect(",");
    return {number, operands_.value(), scanner_.accept("if_changed")};
  }

  Transfer read_transfer(bool is_store, std::optional<Type> adds = std::nullopt) {
    scanner_.set_form(
        "load_stream|store_stream|add_stream.TYPE DESCRIPTOR address ADDRESS_REGISTER [index DESCRIPTOR] "
        "[ORDERING]");
    return {is_store, operands_.integer(), operands_.clause("address"), operands_.optional_clause("index"),
            adds};
  }

  LoadMicrocode read_load_microcode() {
    scanner_.set_form("load_microcode KERNEL start WORD length WORDS [ORDERING]");
    return {declarations_.kernels.read(scanner_), operands_.clause("start"), operands_.clause("length")};
  }

  RunKernel read_run() {
    scanner_.set_form("run KERNEL(DESCRIPTOR, ...) [ORDERING]");
    const Token name = scanner_.peek();
    RunKernel run = {.kernel = declarations_.kernels.read(scanner_)};
    scanner_.parenthesised_list([&] { run.descriptors.push_back(operands_.integer()); });
    const Kernel& kernel = declarations_.program.kernels[run.kernel];
    const std::size_t streams =
        (kernel.graph ? kernel.graph->streams : kernel.microcode.value().streams).size();
    if (run.descriptors.size() != streams) {
      fail(name,
           fmt::format("{} has {} streams, but {} descriptors are given", name.text, streams,
                       run.descriptors.size()),
           "give one descriptor for each stream, in the kernel's order");
    }
    return run;
  }

  void read_tags(std::vector<Tag>& tags, bool carries) {
    do {
      Tag tag = {.name = tag_number(scanner_.name("a tag"), carries)};
      if (scanner_.accept("[")) {
        tag.index = operands_.integer();
        scanner_.expect("]");
      }
      tags.push_back(tag);
    } while (scanner_.accept(","));
  }

  int tag_number(const Token& name, bool carries) {
    if (!declarations_.tags.find(name.text)) {
      const int next = static_cast<int>(declarations_.program.tags.size());
      declarations_.tags.declare(name, next);
      declarations_.program.tags.emplace_back(name.text);
      declarations_.uncarried_tags[next] = name;
    }
    const int number = declarations_.tags.number_of(name);
    if (carries) declarations_.uncarried_tags.erase(number);
    return number;
  }

  Scanner& scanner_;
  OperandReader& operands_;
  Declarations& declarations_;
};

}  // namespace

std::optional<Send> read_send(const Mnemonic& mnemonic, Operand result, Scanner& scanner,
                              OperandReader& operands, Declarations& declarations) {
  SendReader reader(scanner, operands, declarations);
  std::optional<StreamInstruction> instruction = reader.read_instruction(mnemonic, result);
  if (!instruction) return std::nullopt;
  Send send{std::move(*instruction), reader.read_ordering()};
  if (scanner.accept("holds"))
    scanner.parenthesised_list([&] { send.arrays.push_back(scanner.string("the name of an array")); });
  return send;
}

}  // namespace sf95c::isa::text
