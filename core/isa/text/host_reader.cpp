#include <fmt/format.h>

#include <algorithm>

#include "core/isa/text/literal.h"
#include "core/isa/text/operand_reader.h"
#include "core/isa/text/vocabulary.h"

namespace sf95c::isa::text {
namespace {

using Kind = Token::Kind;
using What = HostInstruction::What;

bool can_give_value(const What& what) {
  if (const auto* send = std::get_if<Send>(&what))
    return std::holds_alternative<ReadResult>(send->instruction) ||
           std::holds_alternative<ReadLength>(send->instruction);
  if (const auto* call = std::get_if<CallRoutine>(&what)) return signature_of(call->routine).has_result();
  return std::holds_alternative<Compute>(what) || std::holds_alternative<Load>(what) ||
         std::holds_alternative<FrameAddress>(what) || std::holds_alternative<Call>(what);
}

bool goes_on_to_next(const What& what) {
  if (const auto* call = std::get_if<CallRoutine>(&what)) {
    return call->routine < Routine::stop || call->routine > Routine::fail;
  }
  return !std::holds_alternative<Jump>(what) && !std::holds_alternative<Return>(what);
}

/// All but the arithmetic.
std::vector<std::string_view> instruction_names() {
  std::vector<std::string_view> names = {
      "load",           "store",       "frame_address", "check_bounds",     "jump",
      "call",           "return",      "enter",         "write_descriptor", "write_address_register",
      "write_argument", "load_stream", "store_stream",  "load_microcode",   "run",
      "barrier",        "read_result", "read_length",   "add_stream",       "enter_loop"};
  for (int routine = 0; routine < routine_count; ++routine)
    names.push_back(name_of(static_cast<Routine>(routine)));
  return names;
}

class BodyReader {
 public:
  BodyReader(ProcedureHead head, Procedure& procedure, Declarations& declarations)
      : opening_(head.opening),
        scanner_(head.body),
        procedure_(procedure),
        declarations_(declarations),
        operands_(scanner_, std::move(head.registers), procedure, declarations) {}

  void read() {
    Token end = scanner_.peek();
    for (; !scanner_.accept_end(opening_); end = scanner_.peek()) read_line();
    if (procedure_.code.empty() || goes_on_to_next(procedure_.code.back().what) || label_is_last_) {
      fail(end, fmt::format("control runs off the end of {}", procedure_.name),
           "put 'return' before this line");
    }
    for (const auto& [index, label] : jumps_) {
      What& what = procedure_.code[index].what;
      auto* branch = std::get_if<Branch>(&what);
      (branch != nullptr ? branch->target : std::get<Jump>(what).target) = labels_.number_of(label);
    }
    operands_.finish();
  }

 private:
  void read_line() {
    scanner_.set_form("[LABEL:] [R =] INSTRUCTION OPERAND, ... [!CHARGE]");
    if (scanner_.second_is(":")) {
      labels_.declare(scanner_.name("a label"), static_cast<int>(procedure_.code.size()));
      scanner_.take();
      label_is_last_ = true;
      if (scanner_.at(Kind::end_of_line)) return scanner_.end_line();
    }
    const bool assigns = scanner_.second_is("=");
    if (!assigns && scanner_.accept("line")) {
      scanner_.set_form("line SOURCE:LINE|none|here");
      place_ = scanner_.accept("here") ? std::nullopt : std::optional(declarations_.read_place(scanner_));
    } else if (!assigns && scanner_.accept("constants")) {
      scanner_.set_form("constants NUMBER, ...");
      operands_.read_constants();
    } else {
      read_instruction(assigns);
    }
    scanner_.end_line();
  }

  void read_instruction(bool assigns) {
    const Token first = scanner_.peek();
    Operand result = no_operand;
    if (assigns) {
      if (at_number(scanner_)) scanner_.fail_expecting("a register");
      result = operands_.result(scanner_.name("a register"));
      scanner_.take();
    }
    const Mnemonic mnemonic(scanner_.name("an instruction"));
    What what = read_what(mnemonic, result);
    if (assigns && !can_give_value(what)) {
      fail(first, fmt::format("{} gives no value", mnemonic.stem), fmt::format("remove '{} ='", first.text));
    }
    const Charge charge = scanner_.accept("!") ? static_cast<Charge>(read_choice(scanner_, charge_names))
                                               : default_charge(what);
    procedure_.code.push_back({std::move(what), charge, place_ ? *place_ : declarations_.own_place(first)});
    label_is_last_ = false;
  }

  What read_what(const Mnemonic& mnemonic, Operand result) {
    const std::string_view name = mnemonic.token.text;
    if (const std::optional<Op> op = mnemonic.op())
      return read_compute(*op, mnemonic.required_type(), result);
    if (const std::optional<Routine> routine = routine_named(name)) return read_routine(*routine, result);
    if (mnemonic.stem == "load") return read_load(mnemonic.required_type(), result);
    if (mnemonic.stem == "store") return read_store(mnemonic.required_type());
    if (name == "frame_address") return read_frame_address(result);
    if (name == "check_bounds") return read_check_bounds();
    if (name == "jump") return read_jump();
    if (name == "call") return read_call(result);
    if (name == "return") return read_return();
    if (name == "enter") return read_enter();
    if (name == "enter_loop") return read_enter_loop();
    if (std::optional<Send> send = read_send(mnemonic, result, scanner_, operands_, declarations_))
      return *send;
    fail(mnemonic.token, fmt::format("the host has no instruction '{}'", name),
         suggest_mnemonic(mnemonic, instruction_names()));
  }

  Compute read_compute(Op op, Type type, Operand result) {
    scanner_.set_form(compute_form(op));
    Compute compute = {op, type, result};
    for (int index = 0; index < operand_count(op); ++index) {
      if (index > 0) scanner_.expect(",");
      compute.operands.at(index) = operands_.value(operand_type(op, type, index));
    }
    return compute;
  }

  Load read_load(Type type, Operand result) {
    scanner_.set_form("R = load.TYPE ADDRESS");
    return {type, result, operands_.address()};
  }

  Store read_store(Type type) {
    scanner_.set_form("store.TYPE ADDRESS, VALUE");
    const Operand address = operands_.address();
    scanner_.expect(",");
    return {type, address, operands_.value(type)};
  }

  FrameAddress read_frame_address(Operand result) {
    scanner_.set_form("R = frame_address OFFSET");
    return {result, scanner_.integer("the offset in the frame", -largest_size, largest_size)};
  }

  CheckBounds read_check_bounds() {
    scanner_.set_form("check_bounds SUBSCRIPT, LOWER, UPPER array \"NAME\" [dimension N]");
    CheckBounds check = {operands_.integer(), operands_.clause(","), operands_.clause(",")};
    scanner_.expect("array");
    check.array = scanner_.string("a name in quotes");
    if (scanner_.accept("dimension")) check.dimension = scanner_.count("the dimension");
    return check;
  }

  What read_jump() {
    scanner_.set_form("jump LABEL [if|unless CONDITION]");
    jumps_.emplace_back(procedure_.code.size(), scanner_.name("a label"));
    if (scanner_.accept("if")) return Branch{operands_.integer(), true};
    if (scanner_.accept("unless")) return Branch{operands_.integer(), false};
    return Jump{};
  }

  Call read_call(Operand result) {
    scanner_.set_form("[R =] call PROCEDURE(ARGUMENT, ...)");
    const Token name = scanner_.peek();
    Call call = {.procedure = declarations_.procedures.read(scanner_), .result = result};
    scanner_.parenthesised_list([&] { call.arguments.push_back(operands_.value()); });
    const int parameters = declarations_.program.procedures[call.procedure].parameter_count;
    if (std::ssize(call.arguments) != parameters) {
      fail(name,
           fmt::format("{} has {} parameters, but {} arguments are given", name.text, parameters,
                       call.arguments.size()),
           "give one argument for each parameter");
    }
    return call;
  }

  CallRoutine read_routine(Routine routine, Operand result) {
    const Signature signature = signature_of(routine);
    scanner_.set_form(signature.form);
    const Token start = scanner_.peek();
    CallRoutine call = {.routine = routine, .result = result};
    std::vector<Operand>& arguments = call.arguments;
    const std::string_view fixed = signature.arguments.substr(0, signature.arguments.find('*'));
    while (arguments.size() < fixed.size()) {
      if (!arguments.empty()) scanner_.expect(",");
      read_argument(fixed.substr(arguments.size()), arguments);
    }
    while (fixed != signature.arguments && scanner_.accept(",")) arguments.push_back(operands_.integer());
    if (routine == Routine::write_real) require_real_of_kind(start, arguments[0], arguments[1]);
    for (int part = 0; routine == Routine::write_complex && part < 2; ++part)
      require_real_of_kind(start, arguments[part], arguments[2]);
    return call;
  }

  /// `letters` are those of the signature from this argument on.
  void read_argument(std::string_view letters, std::vector<Operand>& arguments) {
    if (letters.starts_with("an") && scanner_.at(Kind::string)) {
      const auto [address, length] = operands_.string();
      arguments.insert(arguments.end(), {address, length});
    } else if (letters.starts_with("an") && scanner_.accept("*")) {
      arguments.insert(arguments.end(), 2, operands_.constant({Type::i64, 0}));
    } else if (letters[0] == 'i' || letters[0] == 'n') {
      arguments.push_back(operands_.integer());
    } else {
      arguments.push_back(operands_.value(argument_type(letters[0])));
    }
  }

  void require_real_of_kind(const Token& token, Operand value, Operand kind) const {
    const std::optional<Constant> number = operands_.constant_of(value);
    const std::optional<Constant> bytes = operands_.constant_of(kind);
    if (!number || !bytes ||
        (is_real(number->type) && bytes->bits == static_cast<Bits>(size_of(number->type))))
      return;
    fail(token,
         fmt::format("this number is an {}, not a real of kind {}", name_of(number->type), bytes->bits),
         "write 1.5 for kind 4, and 1.5:f64 for kind 8");
  }

  Return read_return() {
    scanner_.set_form("return [VALUE]");
    return {scanner_.at(Kind::end_of_line) || scanner_.at("!") ? no_operand : operands_.value()};
  }

  EnterRegion read_enter() {
    scanner_.set_form("enter REGION|none");
    return {scanner_.accept("none") ? no_region : declarations_.regions.read(scanner_)};
  }

  EnterLoop read_enter_loop() {
    scanner_.set_form("enter_loop LOOP|none");
    return {scanner_.accept("none") ? callers_loop : declarations_.loops.read(scanner_)};
  }

  Token opening_;
  Scanner scanner_;
  Procedure& procedure_;
  Declarations& declarations_;
  OperandReader operands_;

  Names labels_{"label"};
  std::vector<std::pair<std::size_t, Token>> jumps_;  ///< Each instruction that has a target, and its label.
  bool label_is_last_ = false;
  std::optional<Place> place_;  ///< Set by a `line`.
};

}  // namespace

ProcedureHead read_procedure_head(Scanner& scanner, const Token& opening, Declarations& declarations) {
  scanner.set_form("procedure NAME [(PARAMETER, ...)] [registers COUNT] [frame BYTES]");
  std::vector<Procedure>& procedures = declarations.program.procedures;
  Procedure procedure = {.name = declarations.procedures.read_declaration(scanner, procedures.size())};
  Names distinct("parameter");
  std::vector<std::string_view> parameters;
  const auto read_parameter = [&] {
    parameters.push_back(scanner.peek().text);
    distinct.declare(scanner.name("the name of a parameter"), procedure.parameter_count++);
  };
  if (scanner.at("(")) scanner.parenthesised_list(read_parameter);
  const int numbered = scanner.accept("registers") ? read_variable_count(scanner) : 0;
  if (scanner.accept("frame"))
    procedure.frame_bytes = scanner.integer("the size of the frame", 0, largest_size);
  scanner.end_line();

  ProcedureHead head = {opening, Variables('r', numbered), scanner};
  for (int number = 0; number < procedure.parameter_count; ++number)
    head.registers.declare(parameters[number], number);
  procedures.push_back(std::move(procedure));
  while (!scanner.accept_end(opening)) {
    while (scanner.take().kind != Kind::end_of_line) continue;
  }
  return head;
}

void read_procedure_body(ProcedureHead head, Procedure& procedure, Declarations& declarations) {
  BodyReader(std::move(head), procedure, declarations).read();
}

}  // namespace sf95c::isa::text
