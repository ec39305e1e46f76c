#include "core/isa/verifier/form.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/isa/text/vocabulary.h"

namespace sf95c::isa::verifier {
namespace {

/// The simulator keeps a bit for each stream in one integer.
constexpr int most_streams = std::numeric_limits<std::uint64_t>::digits;

/// Everything that walks the loops recurses.
constexpr std::size_t deepest_nest = 256;

template <class Index, class Size>
bool is_below(Index index, Size size) {
  return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(size);
}

bool has_known_codes(const MicroOp& op) {
  const auto is_known = [](Unit unit) { return unit.kind <= UnitKind::stream; };
  return is_known(op.unit) && op.action <= Action::read_at && static_cast<int>(op.op) < op_count &&
         op.type <= Type::f64 &&
         std::ranges::all_of(op.destinations, [&](const LrfRegister& to) { return is_known(to.lrf.unit); });
}

int operands_of(const MicroOp& op) {
  switch (op.action) {
    case Action::compute: return operand_count(op.op);
    case Action::result:
    case Action::while_any:
    case Action::exchange:
    case Action::scratch_read:
    case Action::read_if:
    case Action::read_at: return 1;
    case Action::scratch_write:
    case Action::write_if: return 2;
    default: return 0;
  }
}

bool differ_only_in_registers(const MicroOp& a, const MicroOp& b) {
  const auto is_present = [](int number) { return number != no_register; };
  const auto same_file = [](const LrfRegister& x, const LrfRegister& y) { return x.lrf == y.lrf; };
  return a.unit == b.unit && a.action == b.action && a.op == b.op && a.type == b.type &&
         a.immediate == b.immediate && a.output_stream == b.output_stream && a.stage == b.stage &&
         std::ranges::equal(a.registers, b.registers, {}, is_present, is_present) &&
         std::ranges::is_permutation(a.destinations, b.destinations, same_file);
}

class FormChecker {
 public:
  FormChecker(const Microcode& microcode, const Machine& machine)
      : code_(microcode), machine_(machine), units_(functional_units(machine)) {}

  std::vector<Objection> run() {
    check_sizes();
    check_permutations();
    for (word_ = 0; word_ < std::ssize(code_.words); ++word_) check_word(code_.words[word_]);
    if (objections_.empty()) check_nesting();
    if (objections_.empty()) check_pipelines();
    if (objections_.empty()) check_early_ends();
    return std::move(objections_);
  }

 private:
  template <class... Arguments>
  void object(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    objections_.push_back({word_, fmt::format(format, std::forward<Arguments>(arguments)...)});
  }

  void check_sizes() {
    if (std::ssize(code_.words) > machine_.microcontroller.store_instructions) {
      object("the kernel has {} words, but the control store holds {} (microcontroller.store_instructions)",
             code_.words.size(), machine_.microcontroller.store_instructions);
    }
    const int buffers = std::min(machine_.srf.cluster_buffers, most_streams);
    if (std::ssize(code_.streams) > buffers) {
      object("the kernel has {} streams, but the clusters have {} buffers (srf.cluster_buffers)",
             code_.streams.size(), buffers);
    }
    // An indexed stream takes a second bit, for its addresses.
    if (std::ssize(code_.streams) > most_streams / 2 &&
        std::ranges::count(code_.streams, KernelStream::Kind::indexed, &KernelStream::kind) > 0) {
      object("a kernel with an indexed stream may have {} streams at most", most_streams / 2);
    }
  }

  void check_permutations() {
    const int clusters = machine_.clusters.count;
    for (std::size_t index = 0; index < code_.permutations.size(); ++index) {
      const Permutation& permutation = code_.permutations[index];
      if (permutation.kind < Permutation::Kind::table) {
        if (permutation.amount <= std::numeric_limits<int>::max() - clusters) continue;
        object("the amount of permutation {} is too large", index);
      } else if (std::ssize(permutation.table) != clusters ||
                 !std::ranges::all_of(permutation.table,
                                      [&](int source) { return is_below(source, clusters); })) {
        object("permutation {} must list a source from 0 to {} for each of the {} clusters (clusters.count)",
               index, clusters - 1, clusters);
      }
    }
  }

  void check_word(const MicroWord& word) {
    if (!std::ranges::all_of(word.ops, has_known_codes)) return object("a field holds an unknown code");
    for (auto op = word.ops.begin(); op != word.ops.end(); ++op) {
      if (!check_unit(*op)) continue;
      check_latency(*op);
      check_immediate(*op);
      check_operands(*op);
      check_destinations(*op);
      std::for_each(word.ops.begin(), op, [&](const MicroOp& other) { check_together(other, *op); });
    }
    const auto communicates = [](const MicroOp& op) {
      return op.unit.kind == UnitKind::comm || is_conditional(op.action);
    };
    if (std::ranges::any_of(word.ops, is_conditional, &MicroOp::action) &&
        std::ranges::count_if(word.ops, communicates) > machine_.clusters.comm_units) {
      object("a conditional stream needs a communication unit, and the word leaves none idle");
    }
  }

  bool is_stream(Bits stream, Action use) const {
    return is_below(stream, code_.streams.size()) && code_.streams[stream].is_output != gives_value(use) &&
           code_.streams[stream].kind == stream_kind_for(use);
  }

  bool check_unit(const MicroOp& op) {
    if (op.unit.kind == UnitKind::stream && !is_stream(op.unit.index, Action::read)) {
      object("{}: the kernel has no input stream {}", describe(op), op.unit.index);
    } else if (op.unit.kind != UnitKind::stream && std::ranges::find(units_, op.unit) == units_.end()) {
      object("{}: the machine has no unit {}", describe(op), name_of(op.unit));
    } else if (op.action == Action::read_at && !machine_.srf.indexed) {
      object("{}: the machine reads streams only in order (srf.indexed)", describe(op));
    } else if (!can_execute(machine_, op.unit.kind, op.action, op.op, op.type)) {
      object("{}: the unit cannot do that{}", describe(op),
             op.action == Action::compute ? fmt::format(" for {}", name_of(op.type)) : "");
    } else {
      return true;
    }
    return false;
  }

  void check_latency(const MicroOp& op) {
    const int actual = latency(machine_, op.action, op.op, op.type);
    if (op.latency == 0 || op.latency == actual || !drives_bus(op)) return;
    object("{}: it was scheduled for a latency of {}, but this machine takes {}", describe(op), op.latency,
           actual);
  }

  void check_microcontroller_register(std::string_view user, Bits number) {
    if (is_below(number, machine_.microcontroller.registers)) return;
    object("{}: there is no microcontroller register {}; the machine has {} (microcontroller.registers)",
           user, static_cast<std::int64_t>(number), machine_.microcontroller.registers);
  }

  void check_immediate(const MicroOp& op) {
    if (op.action == Action::argument || op.action == Action::result) {
      check_microcontroller_register(describe(op), op.immediate);
    } else if (op.action == Action::exchange && !is_below(op.immediate, code_.permutations.size())) {
      object("{}: the kernel has no permutation {}", describe(op), op.immediate);
    } else if (op.action == Action::read && op.immediate != static_cast<Bits>(op.unit.index)) {
      object("{}: it names stream {}, which is not its unit's", describe(op), op.immediate);
    } else if (is_irregular(op.action) && !is_stream(op.immediate, op.action)) {
      object("{}: the kernel has no stream {} of that kind", describe(op), op.immediate);
    }
  }

  void check_register(const MicroOp& op, const LrfRegister& place) {
    const int capacity = lrf_capacity(machine_, place.lrf);
    if (capacity == 0) {
      object("{}: the machine has no register file at {}", describe(op), describe(place.lrf));
    } else if (!is_below(place.number, capacity)) {
      object("{}: there is no {}, which holds {} words", describe(op), describe(place), capacity);
    }
  }

  void check_operands(const MicroOp& op) {
    const int count = operands_of(op);
    for (int index = 0; index < std::ssize(op.registers); ++index) {
      const bool is_optional =
          index == 0 && op.unit.kind == UnitKind::scratchpad && !is_conditional(op.action);
      if (op.registers[index] == no_register) {
        if (index < count && !is_optional) object("{}: operand {} has no register", describe(op), index);
      } else if (index >= count) {
        object("{}: it has no operand {}", describe(op), index);
      } else {
        check_register(op, operand_register(op, index));
      }
    }
  }

  void check_destinations(const MicroOp& op) {
    if (!drives_bus(op) && (!op.destinations.empty() || op.output_stream != no_stream)) {
      return object("{}: it has no result to send", describe(op));
    }
    for (auto to = op.destinations.begin(); to != op.destinations.end(); ++to) {
      check_register(op, *to);
      if (std::ranges::find(op.destinations.begin(), to, to->lrf, &LrfRegister::lrf) != to) {
        object("{}: it writes two registers at {}, which has one write port", describe(op),
               describe(to->lrf));
      }
    }
    if (op.output_stream == no_stream) return;
    if (op.action == Action::read) {
      object("{}: an input stream feeds only LRFs; copy the word to the output on an adder", describe(op));
    } else if (!is_stream(op.output_stream, Action::write)) {
      object("{}: the kernel has no output stream {}", describe(op), op.output_stream);
    }
  }

  void check_together(const MicroOp& a, const MicroOp& b) {
    if (a.action == Action::read_at && b.action == a.action && a.immediate == b.immediate)
      object("two units read indexed stream {} in one cycle", a.immediate);
    if (a.unit != b.unit) return;
    if (a.unit.kind != UnitKind::scratchpad || a.action == b.action || is_conditional(a.action) ||
        is_conditional(b.action)) {
      object("{} starts two operations in one cycle", name_of(a.unit));
    } else if (a.registers[0] != b.registers[0] && a.registers[0] != no_register &&
               b.registers[0] != no_register) {
      object("the scratchpad's read and write use two index registers, but the file has one read port");
    }
  }

  void check_trips(const TripCount& trips) {
    if (trips.source == TripCount::Source::constant) return;
    if (trips.source == TripCount::Source::argument) {
      check_microcontroller_register("the loop's trip count", trips.value);
    } else if (!is_below(trips.value, code_.streams.size())) {
      object("the loop's trip count: the kernel has no stream {}", trips.value);
    } else if (trips.record_words < 1) {
      object("the loop's trip count: a record must have at least one word");
    }
  }

  void check_nesting() {
    std::vector<int> open_ends;
    int last_begin = 0;
    for (const MicroLoop& loop : code_.loops) {
      word_ = is_below(loop.begin, code_.words.size()) ? loop.begin : 0;
      if (loop.begin < 0 || loop.begin >= loop.end || loop.end > std::ssize(code_.words)) {
        return object("a loop from word {} to {} is empty or outside the kernel", loop.begin, loop.end);
      }
      while (!open_ends.empty() && open_ends.back() <= loop.begin) open_ends.pop_back();
      if (loop.begin < last_begin || (!open_ends.empty() && loop.end > open_ends.back())) {
        return object("the loops must nest, and be listed in order with an outer loop before its inner ones");
      }
      if (open_ends.size() == deepest_nest) return object("the loops nest more than {} deep", deepest_nest);
      open_ends.push_back(loop.end);
      last_begin = loop.begin;
      check_trips(loop.trips);
    }
  }

  /// Whether the loop's interval and stages make sense.
  bool check_shape(const MicroLoop& loop, bool is_innermost) {
    const int length = loop.end - loop.begin;
    if ((!is_innermost || loop.trips.may_end) && (loop.stages != 1 || loop.interval != length)) {
      object("a loop {} must have one stage, and its length as its interval",
             is_innermost ? "that may end early" : "with inner loops");
    } else if (loop.interval < 1 || length % loop.interval != 0) {
      object("the loop's {} words are not a whole number of intervals of {}", length, loop.interval);
    } else if (loop.stages < 1 || loop.stages > machine_.microcontroller.store_instructions) {
      object("the loop has {} stages; it may have from 1 to {} (microcontroller.store_instructions)",
             loop.stages, machine_.microcontroller.store_instructions);
    } else {
      return true;
    }
    return false;
  }

  void check_copies(const MicroLoop& loop) {
    for (word_ = loop.begin + loop.interval; word_ < loop.end; ++word_) {
      const int original = word_ - loop.interval;
      if (!std::ranges::is_permutation(code_.words[word_].ops, code_.words[original].ops,
                                       differ_only_in_registers)) {
        object("the copies of a loop may differ only in register numbers, but this is unlike word {}",
               original);
      }
    }
  }

  void check_pipelines() {
    std::vector<int> stages(code_.words.size(), 1);
    for (auto loop = code_.loops.begin(); loop != code_.loops.end(); ++loop) {
      word_ = loop->begin;
      const bool is_innermost = loop + 1 == code_.loops.end() || (loop + 1)->begin >= loop->end;
      if (!check_shape(*loop, is_innermost)) return;
      std::fill(stages.begin() + loop->begin, stages.begin() + loop->end, loop->stages);
      check_copies(*loop);
    }
    for (word_ = 0; word_ < std::ssize(code_.words); ++word_) {
      for (const MicroOp& op : code_.words[word_].ops) {
        if (is_below(op.stage, stages[word_])) continue;
        object("{}: it is in stage {}, but the last stage here is {}", describe(op), op.stage,
               stages[word_] - 1);
      }
    }
  }

  void check_early_ends() {
    std::vector<bool> is_directly_inside(code_.words.size());
    std::vector<bool> is_inside(code_.words.size());
    for (const MicroLoop& loop : code_.loops) {
      std::fill(is_directly_inside.begin() + loop.begin, is_directly_inside.begin() + loop.end,
                loop.trips.may_end);
      if (loop.trips.may_end) std::fill(is_inside.begin() + loop.begin, is_inside.begin() + loop.end, true);
    }
    for (word_ = 0; word_ < std::ssize(code_.words); ++word_) {
      for (const MicroOp& op : code_.words[word_].ops) {
        if (op.action == Action::while_any && !is_directly_inside[word_])
          object("{}: the loop directly around it must be one of 'at_most' so many iterations", describe(op));
        if (is_inside[word_] && (uses_stream(op.action) || op.output_stream != no_stream))
          object("{}: a loop that may end early can use no stream", describe(op));
      }
    }
  }

  const Microcode& code_;
  const Machine& machine_;
  std::vector<Unit> units_;
  int word_ = 0;
  std::vector<Objection> objections_;
};

}  // namespace

std::vector<Objection> check_form(const Microcode& microcode, const Machine& machine) {
  return FormChecker(microcode, machine).run();
}

std::string describe(Lrf lrf) {
  if (lrf.input == condition_input) return "the condition input of " + name_of(lrf.unit);
  if (lrf.input == addend_input) return "the addend input of " + name_of(lrf.unit);
  return fmt::format("input {} of {}", lrf.input, name_of(lrf.unit));
}

std::string describe(const LrfRegister& place) {
  return fmt::format("register {} at {}", place.number, describe(place.lrf));
}

std::string describe(const MicroOp& op) {
  const std::string_view what =
      op.action == Action::compute ? name_of(op.op) : text::action_names.at(static_cast<int>(op.action));
  return fmt::format("{} on {}", what, name_of(op.unit));
}

}  // namespace sf95c::isa::verifier
