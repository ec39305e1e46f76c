#include "backend/kernel_sched/selection.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/isa/datapath.h"

namespace sf95c::sched {
namespace {

using isa::Op;

bool has_effect(Action action) {
  return action == Action::read || action == Action::read_if || !isa::gives_value(action);
}

void collect_assigned(const std::vector<isa::KernelStep>& steps, std::set<Value>& variables) {
  for (const isa::KernelStep& step : steps) {
    if (const auto* loop = std::get_if<isa::KernelLoop>(&step)) {
      collect_assigned(loop->body, variables);
    } else if (const auto& op = std::get<isa::KernelOp>(step); op.result != no_value) {
      variables.insert(op.result);
    }
  }
}

/// Numbers the values of a graph, and puts each pure operation in the outermost loop that has its operands.
class Renamer {
 public:
  explicit Renamer(const isa::KernelGraph& graph) : current_(graph.value_count, no_value) {
    kernel_.streams = graph.streams;
    open_blocks_.push_back(new_block());
    add_steps(graph.body);
  }

  Blocks take() { return std::move(kernel_); }

 private:
  struct Definition {
    Step step;
    int depth = 0;
  };

  int depth() const { return static_cast<int>(open_blocks_.size()) - 1; }

  int new_block() {
    kernel_.blocks.emplace_back();
    return kernel_.size() - 1;
  }

  Value new_value(const Step& step, int at_depth) {
    definitions_.push_back({step, at_depth});
    return kernel_.value_count++;
  }

  Value append(Step step, int at_depth) {
    step.result = isa::gives_value(step.action) ? new_value(step, at_depth) : no_value;
    kernel_.blocks[open_blocks_[at_depth]].push_back(step);
    return step.result;
  }

  /// Constants and arguments are made again after each outermost loop, so that they do not live through it.
  /// An exchange depends on which clusters are masked, so it stays within the nearest masked loop.
  Value share(const Step& step) {
    const bool exchanges = step.action == Action::exchange;
    int at_depth = exchanges ? masked_depth_ : 0;
    for (const Value operand : step.operands) {
      if (operand != no_value) at_depth = std::max(at_depth, definitions_[operand].depth);
    }
    std::array<Value, 3> operands = step.operands;
    const bool computes = step.action == Action::compute;
    if (computes && isa::is_commutative(step.op, step.type) && operands[0] > operands[1]) {
      std::swap(operands[0], operands[1]);
    }
    const int scope = exchanges ? open_blocks_[masked_depth_] : step.is_free() ? open_blocks_[0] : none;
    const Key key = {step.action, step.op, step.type, operands, step.immediate, scope};
    const auto [entry, is_new] = shared_.try_emplace(key, no_value);
    if (is_new) entry->second = append(step, at_depth);
    return entry->second;
  }

  /// A variable that has not been assigned is zero. A loop of no trips may leave one so.
  Value value_of(Value variable) {
    const Value value = current_.at(variable);
    if (value == no_value) return share({{.action = Action::constant}});
    const Step step = definitions_[value].step;
    return step.is_free() ? share(step) : value;
  }

  void add_op(const isa::KernelOp& op) {
    Step step = {op};
    for (Value& operand : step.operands) {
      if (operand != no_value) operand = value_of(operand);
    }
    Value result = step.operands[0];
    if (has_effect(op.action) || op.action == Action::scratch_read || op.action == Action::read_at) {
      result = append(step, depth());
    } else if (op.action != Action::compute || op.op != Op::copy) {
      result = share(step);
    }
    if (op.result != no_value) current_.at(op.result) = result;
  }

  void put_all(const std::map<Value, Value>& cells) {
    for (const auto& [variable, cell] : cells) {
      const Step put = {{.operands = {value_of(variable), no_value, no_value}}, cell};
      kernel_.blocks[open_blocks_.back()].push_back(put);
    }
  }

  void get_all(const std::map<Value, Value>& cells) {
    for (const auto& [variable, cell] : cells) current_[variable] = append({{}, cell}, depth());
  }

  void add_loop(const isa::KernelLoop& loop) {
    std::set<Value> assigned;
    collect_assigned(loop.body, assigned);
    std::map<Value, Value> cells;
    for (const Value variable : assigned) cells[variable] = new_value({}, depth());
    put_all(cells);

    const std::size_t number = kernel_.loops.size();
    const int outer_masked_depth = masked_depth_;
    open_blocks_.push_back(new_block());
    kernel_.loops.push_back({loop.trips, open_blocks_.back()});
    if (loop.trips.across_clusters) masked_depth_ = depth();
    get_all(cells);
    add_steps(loop.body);
    // A second block keeps it from being pipelined.
    if (loop.trips.may_end && open_blocks_.back() == kernel_.loops[number].first)
      open_blocks_.back() = new_block();
    put_all(cells);
    kernel_.loops[number].last = open_blocks_.back();
    masked_depth_ = outer_masked_depth;
    open_blocks_.pop_back();

    open_blocks_.back() = new_block();
    get_all(cells);
  }

  void add_steps(const std::vector<isa::KernelStep>& steps) {
    for (const isa::KernelStep& step : steps) {
      if (const auto* loop = std::get_if<isa::KernelLoop>(&step)) {
        add_loop(*loop);
      } else {
        add_op(std::get<isa::KernelOp>(step));
      }
    }
  }

  using Key = std::tuple<Action, Op, isa::Type, std::array<Value, 3>, isa::Bits, int>;

  Blocks kernel_;
  std::vector<Value> current_;  ///< For each variable of the graph.
  std::vector<Definition> definitions_;
  std::vector<int> open_blocks_;  ///< At each depth of the present nest, the latest block.
  int masked_depth_ = 0;
  std::map<Key, Value> shared_;
};

void drop_dead_steps(Blocks& kernel) {
  std::vector<bool> needed(kernel.value_count);
  const auto is_live = [&](const Step& step) {
    return has_effect(step.action) || needed[step.is_put() ? step.cell : step.result];
  };
  for (bool changed = true; changed;) {
    changed = false;
    const auto need = [&](Value value) {
      if (value != no_value && !needed[value]) needed[value] = changed = true;
    };
    for (auto block = kernel.blocks.rbegin(); block != kernel.blocks.rend(); ++block) {
      for (auto step = block->rbegin(); step != block->rend(); ++step) {
        if (!is_live(*step)) continue;
        need(step->cell);
        for (const Value operand : step->operands) need(operand);
      }
    }
  }
  for (Block& block : kernel.blocks) std::erase_if(block, [&](const Step& step) { return !is_live(step); });
}

std::vector<int> count_uses(const Blocks& kernel) {
  std::vector<int> uses(kernel.value_count);
  for (const Block& block : kernel.blocks) {
    for (const Step& step : block) {
      for (const Value operand : step.operands) {
        if (operand != no_value) ++uses[operand];
      }
    }
  }
  return uses;
}

/// t = a * b; r = t + c   becomes   r = multiply_add(a, b, c), if nothing else uses t. It is left alone if
/// `c` may be on a recurrence that the longer latency would slow.
void fuse_multiply_adds(Block& block, const std::vector<int>& uses, const Machine& machine) {
  std::map<Value, const Step*> products;
  std::set<Value> carried;
  const auto is_carried = [&](Value value) { return carried.contains(value); };
  for (Step& step : block) {
    if (step.is_get() || std::ranges::any_of(step.operands, is_carried)) {
      if (step.result != no_value) carried.insert(step.result);
    }
    if (step.action != Action::compute) continue;
    if (step.op == Op::multiply && uses[step.result] == 1) products[step.result] = &step;
    if (step.op != Op::add) continue;
    const bool slower = isa::latency(machine, step.action, Op::multiply_add, step.type) >
                        isa::latency(machine, step.action, Op::add, step.type);
    for (const int side : {1, 0}) {
      const auto product = products.find(step.operands[side]);
      const Value addend = step.operands[1 - side];
      if (product == products.end() || product->second->type != step.type) continue;
      if (slower && is_carried(addend)) continue;
      step.op = Op::multiply_add;
      step.operands = {product->second->operands[0], product->second->operands[1], addend};
      break;
    }
  }
}

}  // namespace

Blocks select_instructions(const isa::KernelGraph& graph, const Machine& machine) {
  Blocks kernel = Renamer(graph).take();
  drop_dead_steps(kernel);
  if (machine.clusters.multiply_add) {
    const std::vector<int> uses = count_uses(kernel);
    for (Block& block : kernel.blocks) fuse_multiply_adds(block, uses, machine);
    drop_dead_steps(kernel);
  }
  return kernel;
}

}  // namespace sf95c::sched
