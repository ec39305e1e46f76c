#include "backend/kernel_sched/spill.h"

#include <algorithm>

namespace sf95c::sched {
namespace {

constexpr int remake_cost = 1;
constexpr int scratchpad_cost = 2;

Step load(int slot, Value result) {
  return {{.action = Action::scratch_read, .result = result}, no_value, slot};
}

Step store(int slot, Value value) {
  return {{.action = Action::scratch_write, .operands = {no_value, value, no_value}}, no_value, slot};
}

bool reads(const Step& step, Value value) {
  return std::ranges::count(step.operands, value) > 0;
}

/// The steps, counted through the whole kernel, between which a slot is in use.
struct SlotLife {
  int slot = 0;
  int first = none;
  int last = none;
};

std::vector<SlotLife> slot_lives(const Blocks& kernel, int slots) {
  std::vector<int> starts = {0};
  for (const Block& block : kernel.blocks) starts.push_back(starts.back() + static_cast<int>(block.size()));
  std::vector<SlotLife> lives(slots);
  std::vector<int> first_block(slots);
  for (int block = 0; block < kernel.size(); ++block) {
    for (int index = 0; index < std::ssize(kernel.blocks[block]); ++index) {
      const int slot = kernel.blocks[block][index].spill_slot;
      if (slot == none) continue;
      SlotLife& life = lives[slot];
      if (life.first == none) {
        life = {slot, starts[block] + index};
        first_block[slot] = block;
      }
      const int needed = kernel.last_needed(first_block[slot], block);
      life.last = std::max(life.last, needed == none ? starts[block] + index : starts[needed + 1] - 1);
    }
  }
  std::erase_if(lives, [](const SlotLife& life) { return life.first == none; });
  std::ranges::sort(lives, {}, &SlotLife::first);
  return lives;
}

}  // namespace

Spiller::Spiller(Blocks& kernel, const Machine& machine, int free_scratchpad)
    : kernel_(kernel), lowest_word_(free_scratchpad), end_word_(machine.clusters.scratchpad_words) {
  for (const Block& block : kernel.blocks) {
    for (const Step& step : block) {
      const bool is_access = step.action == Action::scratch_read || step.action == Action::scratch_write;
      if (is_access && step.immediate < static_cast<isa::Bits>(end_word_)) {
        lowest_word_ = std::max(lowest_word_, static_cast<int>(step.immediate) + 1);
      }
    }
  }
}

std::vector<int> Spiller::costs() const {
  std::vector<int> costs(kernel_.value_count, has_scratchpad() ? scratchpad_cost : 0);
  for (const Step* step : kernel_.definitions()) {
    if (step != nullptr && step->is_free()) costs[step->result] = remake_cost;
  }
  for (const Value value : minimal_) costs[value] = 0;
  return costs;
}

bool Spiller::spill(const std::set<Value>& victims) {
  for (const Value victim : victims) {
    if (minimal_.contains(victim)) continue;
    if (kernel_.definitions()[victim] == nullptr) {
      spill_cell(victim);
    } else {
      spill_value(victim);
    }
  }
  return assign_addresses();
}

void Spiller::spill_cell(Value cell) {
  const int slot = slots_++;
  for (Block& block : kernel_.blocks) {
    for (Step& step : block) {
      if (step.cell == cell) step = step.is_get() ? load(slot, step.result) : store(slot, step.operands[0]);
    }
  }
  minimal_.insert(cell);
}

/// Whether the step would give the same value if it ran again just before each use.
bool Spiller::can_repeat(const Step& definition) const {
  if (definition.spill_slot == none) return definition.is_free();
  bool defined = false;
  bool overwritten = false;
  for (const Block& block : kernel_.blocks) {
    for (const Step& step : block) {
      if (overwritten && reads(step, definition.result)) return false;
      defined |= step.result == definition.result;
      overwritten |=
          defined && step.action == Action::scratch_write && step.spill_slot == definition.spill_slot;
    }
  }
  return true;
}

void Spiller::repeat_at_uses(Value value, Step again) {
  for (Block& block : kernel_.blocks) {
    for (auto step = block.begin(); step != block.end(); ++step) {
      if (!reads(*step, value)) continue;
      again.result = kernel_.value_count++;
      minimal_.insert(again.result);
      std::ranges::replace(step->operands, value, again.result);
      step = block.insert(step, again) + 1;
    }
  }
}

void Spiller::spill_value(Value value) {
  const Step definition = *kernel_.definitions()[value];
  const bool repeats = can_repeat(definition);
  const int slot = repeats ? none : slots_++;
  repeat_at_uses(value, repeats ? definition : load(slot, no_value));
  for (Block& block : kernel_.blocks) {
    const auto made = std::ranges::find(block, value, &Step::result);
    if (made == block.end()) continue;
    if (repeats) {
      block.erase(made);
    } else {
      block.insert(made + 1, store(slot, value));
    }
  }
  minimal_.insert(value);
}

/// Slots share a word only when they must, since sharing ties their accesses together.
bool Spiller::assign_addresses() {
  std::vector<int> addresses(slots_);
  std::vector<int> busy_until(free_words(), none);
  for (const SlotLife& life : slot_lives(kernel_, slots_)) {
    const auto word = std::ranges::min_element(busy_until);
    if (word == busy_until.end() || *word >= life.first) return false;
    *word = life.last;
    addresses[life.slot] = end_word_ - 1 - static_cast<int>(word - busy_until.begin());
  }
  for (Block& block : kernel_.blocks) {
    for (Step& step : block) {
      if (step.spill_slot != none) step.immediate = addresses[step.spill_slot];
    }
  }
  return true;
}

}  // namespace sf95c::sched
