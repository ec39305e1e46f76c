#include "tests/imagine_sim/clusters/random_microcode.h"

#include <algorithm>

#include "core/isa/verifier/form.h"
#include "core/isa/verifier/paths.h"
#include "imagine_sim/clusters/vector/dataflow.h"

namespace sf95c::sim::test {
namespace {

using isa::Action;
using isa::MicroOp;
using isa::Op;
using isa::Type;
using isa::UnitKind;

// So few that operations often meet.
constexpr int registers_used = 3;
constexpr int scratchpad_used = 4;

constexpr isa::Unit comm = {UnitKind::comm};
constexpr isa::Unit scratchpad = {UnitKind::scratchpad};

isa::Microcode empty_kernel() {
  using Kind = isa::Permutation::Kind;
  return {{{"a"}, {"b"}, {"c", true}, {"d", true}},
          {{Kind::rotate, 1}, {Kind::butterfly, 3}, {Kind::broadcast, 1}}};
}

class Generator {
 public:
  Generator(std::mt19937& random, const Machine& machine)
      : random_(random),
        machine_(machine),
        map_(machine),
        units_{{{UnitKind::multiplier, 0},
                {machine.clusters.adders > 0 ? UnitKind::adder : UnitKind::multiplier, 1}}} {
    for (const isa::Unit unit : units_) files_.insert(files_.end(), {{unit, 0}, {unit, 1}});
    files_.insert(files_.end(),
                  {{units_[1], isa::condition_input}, {comm, 0}, {scratchpad, 0}, {scratchpad, 1}});
    if (machine.clusters.multiply_add) files_.push_back({units_[0], isa::addend_input});
  }

  isa::Microcode filler() {
    code_ = empty_kernel();
    for (const isa::Lrf file : files_) {
      for (int number = 0; number < registers_used; ++number)
        add_word({.unit = {UnitKind::stream}, .action = Action::read, .destinations = {{file, number}}});
    }
    return code_;
  }

  /// The registers of files that cannot be copied show through what the random kernels do with them.
  isa::Microcode dumper() {
    code_ = empty_kernel();
    const auto dump = [&](MicroOp op) {
      op.output_stream = random_inputs;
      add_word(op);
      code_.words.resize(code_.words.size() + isa::latency(machine_, op.action, op.op, op.type));
    };
    constexpr int none = isa::no_register;
    for (int number = 0; number < registers_used; ++number) {
      for (const isa::Unit unit : units_) dump({.unit = unit, .registers = {number, none, none}});
      dump({.unit = units_[1], .op = Op::select, .registers = {number, number, number}});
      dump({.unit = units_[0], .op = Op::multiply, .registers = {number, number, none}});
      dump({.unit = comm, .action = Action::exchange, .registers = {number, none, none}});
    }
    for (isa::Bits word = 0; word < scratchpad_used; ++word)
      dump({.unit = scratchpad, .action = Action::scratch_read, .immediate = word});
    return code_;
  }

  isa::Microcode kernel(bool is_regular) {
    is_regular_ = is_regular;
    code_ = empty_kernel();
    add_blocks(0);
    code_.words.resize(code_.words.size() + machine_.latency.multiply);
    while (remove_a_conflict()) {
    }
    return code_;
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  void add_word(const MicroOp& op) { code_.words.push_back({{op}}); }

  isa::TripCount trips() {
    using Source = isa::TripCount::Source;
    const bool across = below(2) == 0;
    if (below(4) == 0) return {Source::constant, below(across ? 4 * machine_.clusters.count : 4), 1, across};
    return across && below(2) == 0 ? isa::TripCount{Source::stream, 0, 1 + below(2), true}
                                   : isa::TripCount{Source::argument, across ? 0 : 1, 1, across};
  }

  void add_blocks(int depth) {
    for (int blocks = 1 + below(2); blocks > 0; --blocks) {
      if (below(2) == 0) {
        add_groups(1 + below(3), 1, 1);
        if (is_regular_) code_.words.resize(code_.words.size() + below(2 * machine_.latency.multiply));
      }
      const std::size_t index = code_.loops.size();
      code_.loops.push_back({.begin = static_cast<int>(code_.words.size()), .trips = trips()});
      const bool is_outer = depth == 0 && below(4) == 0;
      const int interval = 1 + below(4);
      const int stages = is_outer ? 1 : 1 + below(4);
      is_outer ? add_blocks(depth + 1) : add_loop_body(interval, stages, 1 + below(registers_used));
      isa::MicroLoop& loop = code_.loops[index];
      loop.end = static_cast<int>(code_.words.size());
      loop.stages = stages;
      loop.interval = is_outer ? loop.end - loop.begin : interval;
      if (below(is_regular_ ? 8 : 2) != 0) code_.words.resize(code_.words.size() + machine_.latency.multiply);
    }
  }

  void add_loop_body(int interval, int stages, int copies) {
    const int begin = static_cast<int>(code_.words.size());
    const isa::Block block = {begin, begin + copies * interval, interval, stages, {}, true};
    do {
      code_.words.resize(begin);
      add_groups(interval, stages, copies);
    } while (is_regular_ && !recover_dataflow(code_, block, map_, machine_));
  }

  /// In each copy, the first `copies` registers of every file move round by one.
  void add_groups(int interval, int stages, int copies) {
    const std::size_t first = code_.words.size();
    const bool uses_scratchpad = below(2) == 0;
    for (int word = 0; word < interval; ++word) {
      std::vector<MicroOp>& ops = code_.words.emplace_back().ops;
      for (const MicroOp& op :
           {read(), compute(units_[0]), compute(units_[1]), communicate(), access(false), access(true)}) {
        if (below(2) == 0 && (op.unit != scratchpad || uses_scratchpad)) ops.push_back(wired(op, stages));
      }
    }
    const auto move_on = [&](int& number) {
      number = number >= 0 && number < copies ? (number + 1) % copies : number;
    };
    for (int word = 0; word < (copies - 1) * interval; ++word) {
      isa::MicroWord copy = code_.words[first + word];
      for (MicroOp& op : copy.ops) {
        for (int& number : op.registers) move_on(number);
        for (isa::LrfRegister& place : op.destinations) move_on(place.number);
      }
      code_.words.push_back(copy);
    }
  }

  MicroOp read() {
    const int stream = below(random_inputs);
    return {.unit = {UnitKind::stream, stream},
            .action = Action::read,
            .immediate = static_cast<isa::Bits>(stream)};
  }

  MicroOp compute(isa::Unit unit) {
    constexpr auto ops = std::to_array({Op::copy, Op::select, Op::add, Op::subtract, Op::multiply,
                                        Op::multiply_add, Op::min, Op::less, Op::bit_xor, Op::shift_right});
    MicroOp op = {.unit = unit};
    do {
      op.op = ops[below(ops.size())];
      op.type = std::to_array({Type::i32, Type::i32, Type::f32, Type::i64})[below(4)];
    } while (!isa::can_execute(machine_, unit.kind, op.action, op.op, op.type));
    for (int operand = 0; operand < isa::operand_count(op.op); ++operand)
      op.registers[operand] = below(registers_used);
    return op;
  }

  MicroOp communicate() {
    constexpr auto actions = std::to_array({Action::exchange, Action::exchange, Action::result,
                                            Action::constant, Action::argument, Action::cluster_number});
    MicroOp op = {.unit = comm,
                  .action = actions[below(actions.size())],
                  .immediate = static_cast<isa::Bits>(below(3))};
    if (op.action == Action::exchange || op.action == Action::result) op.registers[0] = below(registers_used);
    return op;
  }

  MicroOp access(bool writes) {
    return {.unit = scratchpad,
            .action = writes ? Action::scratch_write : Action::scratch_read,
            .immediate = static_cast<isa::Bits>(below(2)),
            .registers = {below(2) == 0 ? below(registers_used) : isa::no_register,
                          writes ? below(registers_used) : isa::no_register, isa::no_register}};
  }

  MicroOp wired(MicroOp op, int stages) {
    op.stage = below(stages);
    if (!isa::verifier::drives_bus(op)) return op;
    for (const isa::Lrf file : files_) {
      if (below(5) == 0) op.destinations.push_back({file, below(registers_used)});
    }
    if (op.action != Action::read && below(3) == 0) op.output_stream = random_inputs + below(random_inputs);
    return op;
  }

  /// Takes an operation from the first word that breaks a rule, and from that word's copies.
  bool remove_a_conflict() {
    std::vector<isa::Objection> objections = isa::verifier::check_form(code_, machine_);
    if (objections.empty()) objections = isa::verifier::follow_paths(code_, machine_).conflicts;
    if (objections.empty()) return false;
    const int word = objections.front().word;
    isa::MicroLoop around = {.begin = word, .end = word + 1, .interval = 1};
    for (const isa::MicroLoop& loop : code_.loops) {
      if (loop.begin <= word && word < loop.end) around = loop;
    }
    const int index = below(code_.words[word].ops.size());
    for (int copy = around.begin + (word - around.begin) % around.interval; copy < around.end;
         copy += around.interval) {
      code_.words[copy].ops.erase(code_.words[copy].ops.begin() + index);
    }
    return true;
  }

  std::mt19937& random_;
  const Machine& machine_;
  isa::RegisterMap map_;
  std::array<isa::Unit, 2> units_;
  std::vector<isa::Lrf> files_;
  isa::Microcode code_;
  bool is_regular_ =
      false;  ///< Few kernels would take the vector path by chance, so these are steered to it.
};

}  // namespace

isa::Program random_microcode(std::mt19937& random, const Machine& machine, bool with_dump) {
  Generator generator(random, machine);
  isa::Program program;
  program.kernels = {{.microcode = generator.filler()},
                     {.microcode = generator.kernel(true)},
                     {.microcode = generator.kernel(random() % 2 == 0)}};
  if (with_dump) program.kernels.push_back({.microcode = generator.dumper()});
  return program;
}

}  // namespace sf95c::sim::test
