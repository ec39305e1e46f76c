#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include "core/isa/text/literal.h"
#include "core/isa/text/reader.h"
#include "core/isa/text/vocabulary.h"

namespace sf95c::isa::text {
namespace {

/// The passes recurse over loops.
constexpr int deepest_nest = 64;

/// In the order of `Action`.
constexpr auto action_forms = std::to_array<std::string_view>(
    {"", "V = constant[.TYPE] NUMBER", "V = argument REGISTER_NUMBER", "V = cluster_number",
     "result REGISTER_NUMBER, V", "V = exchange V, PERMUTATION", "V = read STREAM", "write STREAM, V",
     "V = scratch_read WORD, or WORD[INDEX]", "scratch_write WORD, V, or WORD[INDEX], V", "while_any V",
     "V = read_if STREAM, CONDITION", "write_if STREAM, CONDITION, V", "V = read_at STREAM, INDEX"});
static_assert(action_forms.size() == action_names.size());

/// What all kernels have, however their operations are written.
struct Interface {
  std::vector<KernelStream> streams;
  std::vector<Permutation> permutations;
  Names stream_names{"stream"};
  Names permutation_names{"permutation"};
};

/// The lines that plain and scheduled kernels have in common.
class KernelBodyReader {
 public:
  KernelBodyReader(Scanner& scanner, Interface interface)
      : scanner_(scanner), interface_(std::move(interface)) {}
  virtual ~KernelBodyReader() = default;

 protected:
  /// A number there would have the type.
  virtual int read_operand(std::optional<Type> type) = 0;

  bool accept_keyword(std::string_view keyword) {
    return scanner_.at(keyword) && !scanner_.second_is("=") && scanner_.accept(keyword);
  }

  void read_permutation() {
    scanner_.set_form("permutation NAME rotate|butterfly|broadcast AMOUNT, or NAME table CLUSTER, ...");
    const Token name = scanner_.name("the name of the permutation");
    interface_.permutation_names.declare(name, static_cast<int>(interface_.permutations.size()));
    Permutation permutation = {static_cast<Permutation::Kind>(read_choice(scanner_, permutation_names))};
    if (permutation.kind == Permutation::Kind::table) {
      do permutation.table.push_back(scanner_.count("the number of a cluster"));
      while (scanner_.accept(","));
      if (!std::has_single_bit(permutation.table.size()) ||
          std::ranges::max(permutation.table) >= std::ssize(permutation.table)) {
        fail(name, fmt::format("the table of {} fits no machine", name.text),
             "give one entry for each cluster, a power of two in all, and number the clusters from 0");
      }
    } else {
      permutation.amount = scanner_.count("the amount", std::numeric_limits<int>::min());
    }
    scanner_.end_line();
    interface_.permutations.push_back(std::move(permutation));
  }

  TripCount read_trips(const Token& opening, int depth) {
    if (depth >= deepest_nest) {
      fail(opening, fmt::format("loops are nested more than {} deep", deepest_nest),
           "look for a missing 'end'");
    }
    const bool may_end = scanner_.accept("at_most");
    TripCount trips;
    if (scanner_.accept("stream")) {
      trips = {TripCount::Source::stream, interface_.stream_names.read(scanner_)};
    } else if (scanner_.accept("argument")) {
      trips = {TripCount::Source::argument, scanner_.count("the number of a register")};
    } else {
      trips.value = static_cast<int>(scanner_.integer("the trip count", std::numeric_limits<int>::min(),
                                                      std::numeric_limits<int>::max()));
    }
    if (scanner_.accept("record")) trips.record_words = scanner_.count("the words of a record", 1);
    trips.across_clusters = read_choice(scanner_, std::to_array<std::string_view>({"times", "across"})) == 1;
    trips.may_end = may_end;
    return trips;
  }

  int read_stream(Action action) {
    const Token name = scanner_.peek();
    const int stream = interface_.stream_names.read(scanner_);
    const KernelStream& declared = interface_.streams[stream];
    const bool is_output = !gives_value(action);
    if (const KernelStream::Kind kind = stream_kind_for(action); declared.kind != kind) {
      fail(name,
           fmt::format("{} takes {} streams, and {} is {}", action_names.at(static_cast<int>(action)),
                       stream_kind_names.at(static_cast<int>(kind)), name.text,
                       stream_kind_names.at(static_cast<int>(declared.kind))),
           fmt::format("declare it as '{}{} {}'", stream_kind_prefix(kind), is_output ? "out" : "in",
                       name.text));
    }
    if (declared.is_output == is_output) return stream;
    fail(name,
         fmt::format("{} is an {} stream, so it cannot be {}", name.text, is_output ? "input" : "output",
                     is_output ? "written" : "read"),
         fmt::format("declare it as '{} {}', or add another stream", is_output ? "out" : "in", name.text));
  }

  /// All but the result.
  KernelOp read_operation() {
    const Mnemonic mnemonic(scanner_.name("an operation"));
    KernelOp op = {.type = mnemonic.type.value_or(Type::i32)};
    if (const std::optional<Op> arithmetic = mnemonic.op()) {
      op.op = *arithmetic;
      scanner_.set_form(compute_form(op.op));
      for (int index = 0; index < operand_count(op.op); ++index) {
        if (index > 0) scanner_.expect(",");
        op.operands.at(index) = read_operand(operand_type(op.op, op.type, index));
      }
      return op;
    }
    const auto* const action = std::find(action_names.begin() + 1, action_names.end(), mnemonic.stem);
    if (action == action_names.end()) {
      fail(mnemonic.token, fmt::format("a kernel has no operation '{}'", mnemonic.stem),
           suggest_mnemonic(mnemonic, {action_names.begin() + 1, action_names.end()}));
    }
    op.action = static_cast<Action>(action - action_names.begin());
    scanner_.set_form(action_forms.at(static_cast<int>(op.action)));
    read_action_operands(op, mnemonic.type);
    return op;
  }

  Scanner& scanner_;
  Interface interface_;

 private:
  void read_action_operands(KernelOp& op, std::optional<Type> type) {
    switch (op.action) {
      case Action::constant: {
        const Constant number = read_number(scanner_, type);
        op.type = number.type;
        op.immediate = number.bits;
        return;
      }
      case Action::exchange:
        op.operands[0] = read_operand(type);
        scanner_.expect(",");
        op.immediate = interface_.permutation_names.read(scanner_);
        return;
      case Action::while_any: op.operands[0] = read_operand(Type::i32); return;
      case Action::argument:
      case Action::result: op.immediate = scanner_.count("the number of a register"); break;
      case Action::read:
      case Action::write: op.immediate = read_stream(op.action); break;
      case Action::read_if:
      case Action::write_if:
      case Action::read_at:
        op.immediate = read_stream(op.action);
        scanner_.expect(",");
        op.operands[0] = read_operand(Type::i32);
        break;
      case Action::scratch_read:
      case Action::scratch_write:
        op.immediate = std::int64_t{scanner_.count("a scratchpad word", std::numeric_limits<int>::min())};
        if (scanner_.accept("[")) {
          op.operands[0] = read_operand(Type::i32);
          scanner_.expect("]");
        }
        break;
      default: return;
    }
    if (gives_value(op.action)) return;
    scanner_.expect(",");
    op.operands.at(op.action == Action::scratch_write || op.action == Action::write_if ? 1 : 0) =
        read_operand(type);
  }
};

class GraphReader : KernelBodyReader {
 public:
  GraphReader(Scanner& scanner, Interface interface, int numbered_values)
      : KernelBodyReader(scanner, std::move(interface)), values_('v', numbered_values) {}

  KernelGraph read(const Token& opening) {
    std::vector<KernelStep> body = read_steps(opening, 0);
    body.insert(body.begin(), constants_.begin(), constants_.end());
    return {interface_.streams, interface_.permutations, values_.count(), std::move(body)};
  }

 private:
  std::vector<KernelStep> read_steps(const Token& opening, int depth) {
    std::vector<KernelStep> steps;
    while (!scanner_.accept_end(opening)) {
      const Token first = scanner_.peek();
      if (accept_keyword("permutation")) {
        read_permutation();
      } else if (accept_keyword("loop")) {
        scanner_.set_form("loop [at_most] COUNT|argument NUMBER|stream NAME [record WORDS] times|across");
        const TripCount trips = read_trips(first, depth);
        scanner_.end_line();
        steps.emplace_back(KernelLoop{trips, read_steps(first, depth + 1)});
      } else {
        steps.emplace_back(read_assignment());
      }
    }
    return steps;
  }

  KernelOp read_assignment() {
    scanner_.set_form("[V =] OPERATION OPERAND, ...");
    const Token first = scanner_.peek();
    const bool has_result = scanner_.second_is("=");
    if (has_result) {
      if (at_number(scanner_)) scanner_.fail_expecting("the name of a value");
      scanner_.name("the name of a value");
      scanner_.take();
    }
    KernelOp op = read_operation();
    scanner_.end_line();
    if (has_result != gives_value(op.action)) {
      fail(first, has_result ? "this operation gives no value" : "the value of this operation goes nowhere",
           has_result ? fmt::format("remove '{} ='", first.text) : "put 'NAME =' before it");
    }
    if (has_result) {
      op.result = values_.number_of(first.text);
      assigned_.insert(op.result);
    }
    return op;
  }

  int read_operand(std::optional<Type> type) override {
    if (at_number(scanner_)) return constant_value(read_number(scanner_, type));
    const Token name = scanner_.name("a value or a number");
    const std::optional<int> value = values_.find(name.text);
    if (value && assigned_.contains(*value)) return *value;
    fail(name, fmt::format("{} is read before it is assigned", name.text),
         interface_.stream_names.find(name.text)
             ? fmt::format("take a word from the stream first, with 'NAME = read {}'", name.text)
             : "assign it on an earlier line; a value that a loop carries needs one before the loop");
  }

  Value constant_value(const Constant& number) {
    const auto same = std::ranges::find_if(constants_, [&](const KernelOp& op) {
      return op.type == number.type && op.immediate == number.bits;
    });
    if (same != constants_.end()) return same->result;
    constants_.push_back({.action = Action::constant,
                          .type = number.type,
                          .result = values_.add_unnamed(),
                          .immediate = number.bits});
    return constants_.back().result;
  }

  Variables values_;
  std::set<Value> assigned_;
  std::vector<KernelOp> constants_;  ///< For the numbers among the operands; they go before everything else.
};

class MicrocodeReader : KernelBodyReader {
 public:
  using KernelBodyReader::KernelBodyReader;

  Microcode read(const Token& opening) {
    read_words(opening, 0, 1);
    return {interface_.streams, interface_.permutations, std::move(words_), std::move(loops_)};
  }

 private:
  void read_words(const Token& opening, int depth, int stages) {
    bool in_word = false;
    while (!scanner_.accept_end(opening)) {
      const Token first = scanner_.peek();
      if (scanner_.accept("permutation")) {
        read_permutation();
      } else if (scanner_.accept("word")) {
        scanner_.set_form("word");
        scanner_.end_line();
        words_.emplace_back();
        in_word = true;
      } else if (scanner_.accept("loop")) {
        read_loop(first, depth);
        in_word = false;
      } else if (in_word) {
        words_.back().ops.push_back(read_field(stages));
      } else {
        fail(first, "this line belongs to no word",
             "in a scheduled kernel, each word starts with the line 'word'");
      }
    }
  }

  void read_loop(const Token& opening, int depth) {
    scanner_.set_form(
        "loop [at_most] COUNT|argument NUMBER|stream NAME [record WORDS] times|across [interval N] "
        "[stages N] [min_interval N] [bound \"CAUSE\"]");
    MicroLoop loop = {.begin = static_cast<int>(words_.size()), .trips = read_trips(opening, depth)};
    if (scanner_.accept("interval")) loop.interval = scanner_.count("the interval", 1);
    if (scanner_.accept("stages")) loop.stages = scanner_.count("the number of stages", 1);
    if (scanner_.accept("min_interval")) loop.min_interval = scanner_.count("the least interval");
    if (scanner_.accept("bound")) loop.bound = scanner_.string("a cause in quotes");
    scanner_.end_line();

    const std::size_t index = loops_.size();
    loops_.emplace_back();
    read_words(opening, depth + 1, loop.stages);
    loop.end = static_cast<int>(words_.size());
    const int length = loop.end - loop.begin;
    if (length == 0) fail(opening, "this loop has no words", "give it a word, or remove it");
    if (loop.interval == 0) loop.interval = length;
    if (length % loop.interval != 0) {
      fail(opening, fmt::format("this loop has {} words, which is no multiple of its interval", length),
           fmt::format("make it whole groups of {} words, or change the interval", loop.interval));
    }
    if (index + 1 < loops_.size() && (loop.stages != 1 || loop.interval != length)) {
      fail(opening, "a loop with inner loops cannot be software pipelined",
           "leave out its interval and its stages");
    }
    loops_[index] = std::move(loop);
  }

  MicroOp read_field(int stages) {
    constexpr std::string_view form =
        "UNIT: OPERATION OPERAND, ... [-> UNIT.INPUT[REGISTER], ..., STREAM] [stage N] [latency N]";
    scanner_.set_form(form);
    const Token name = scanner_.name("a unit, 'word', 'loop' or 'end'");
    const Unit unit = unit_named(name, name.text);
    scanner_.expect(":");
    const Token start = scanner_.peek();
    const KernelOp plain = read_operation();
    if (plain.action == Action::write) {
      fail(start, "a scheduled kernel has no 'write'",
           "name the stream after the '->' of the operation that gives the value");
    }
    if (plain.action == Action::read && unit != Unit{UnitKind::stream, static_cast<int>(plain.immediate)}) {
      fail(name, fmt::format("{} cannot read this stream", name.text),
           fmt::format("its unit is in{}", plain.immediate));
    }
    MicroOp op = {unit, plain.action, plain.op, plain.type, plain.immediate, plain.operands};
    scanner_.set_form(form);
    for (bool more = scanner_.accept("->"); more; more = scanner_.accept(",")) read_destination(op);
    if (scanner_.accept("stage"))
      op.stage = static_cast<int>(scanner_.integer("the stage here", 0, stages - 1));
    if (scanner_.accept("latency")) op.latency = scanner_.count("the latency", 1);
    scanner_.end_line();
    return op;
  }

  void read_destination(MicroOp& op) {
    const Token name = scanner_.peek();
    if (!scanner_.second_is("[")) {
      if (op.output_stream != no_stream)
        fail(name, "a result can go to one stream only", "copy it for the other");
      op.output_stream = read_stream(Action::write);
      return;
    }
    const std::size_t dot = scanner_.name("a register file").text.find('.');
    const auto* const input = std::ranges::find(input_names, name.text.substr(dot + 1));
    if (input == input_names.end()) {
      fail(name, fmt::format("{} is not a register file", name.text),
           "write a unit and one of its inputs a, b, condition and addend, as in add0.a");
    }
    const Lrf lrf = {unit_named(name, name.text.substr(0, dot)),
                     static_cast<int>(input - input_names.begin())};
    scanner_.expect("[");
    op.destinations.push_back({lrf, scanner_.count("the number of a register")});
    scanner_.expect("]");
  }

  static Unit unit_named(const Token& token, std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(UnitKind::stream); ++kind) {
      std::string prefix = name_of(Unit{static_cast<UnitKind>(kind), 0});
      prefix.pop_back();
      if (const std::optional<int> index = number_after(prefix, name))
        return {static_cast<UnitKind>(kind), *index};
    }
    fail(token, fmt::format("'{}' is not a unit", name),
         "units are called add0, mul1, div0, comm0, sp0, in2 and so on");
  }

  int read_operand(std::optional<Type> /*type*/) override {
    const std::optional<int> number = number_after("r", scanner_.peek().text);
    if (!number) scanner_.fail_expecting("a register of the unit's own file, such as r0");
    scanner_.take();
    return *number;
  }

  std::vector<MicroWord> words_;
  std::vector<MicroLoop> loops_;
};

}  // namespace

Kernel read_kernel(Scanner& scanner, const Token& opening, Declarations& declarations) {
  scanner.set_form(
      "kernel NAME([conditional|indexed] in|out STREAM, ...) [at PLACE] [values COUNT | scheduled]");
  Kernel kernel = {.name =
                       declarations.kernels.read_declaration(scanner, declarations.program.kernels.size())};
  Interface interface;
  scanner.parenthesised_list([&] {
    const Token first = scanner.peek();
    const KernelStream::Kind kind = scanner.accept("conditional") ? KernelStream::Kind::conditional
                                    : scanner.accept("indexed")   ? KernelStream::Kind::indexed
                                                                  : KernelStream::Kind::sequential;
    const bool is_output = read_choice(scanner, std::to_array<std::string_view>({"in", "out"})) == 1;
    if (is_output && kind == KernelStream::Kind::indexed)
      fail(first, "an indexed stream cannot be an output",
           "write the words in order, or scatter them with a store");
    interface.streams.push_back(
        {interface.stream_names.read_declaration(scanner, interface.streams.size()), is_output, kind});
  });
  kernel.place = declarations.read_at(scanner, opening);
  if (scanner.accept("scheduled")) {
    scanner.end_line();
    kernel.microcode = MicrocodeReader(scanner, std::move(interface)).read(opening);
  } else {
    const int numbered_values = scanner.accept("values") ? read_variable_count(scanner) : 0;
    scanner.end_line();
    kernel.graph = GraphReader(scanner, std::move(interface), numbered_values).read(opening);
  }
  return kernel;
}

}  // namespace sf95c::isa::text
