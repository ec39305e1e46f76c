#include "backend/plan/register_choice.h"

#include <algorithm>

namespace sf95c::plan {
namespace {

/// The steps that transfer to or from the same addresses.
struct Group {
  const Transfer* like = nullptr;
  std::vector<int> loads;
  std::vector<int> stores;
};

bool same_addresses(const Transfer& a, const Transfer& b) {
  return a.base == b.base && a.stride == b.stride && a.record_words == b.record_words &&
         a.index_limit == b.index_limit && a.element_bytes == b.element_bytes && a.dealing == b.dealing &&
         a.is_delayed() == b.is_delayed();
}

std::vector<Group> group_transfers(const StripLoop& loop) {
  std::vector<Group> groups;
  for (int step = 0; step < std::ssize(loop.steps); ++step) {
    const auto* transfer = std::get_if<Transfer>(&loop.steps[step]);
    if (transfer == nullptr || transfer->is_needed.integer() == 0) continue;
    auto group = std::ranges::find_if(
        groups, [&](const Group& each) { return same_addresses(*each.like, *transfer); });
    if (group == groups.end()) group = groups.insert(group, {transfer});
    (transfer->is_store ? group->stores : group->loads).push_back(step);
  }
  return groups;
}

std::vector<const Stream*> uses_of_streams(const StripLoop& loop) {
  std::vector<const Stream*> uses;
  const auto add_call = [&](const KernelCall& call) {
    for (const Stream& stream : call.streams) uses.push_back(&stream);
  };
  for (const Step& step : loop.steps) {
    if (const auto* transfer = std::get_if<Transfer>(&step)) {
      uses.push_back(&transfer->data);
      if (transfer->indices) uses.push_back(&*transfer->indices);
      if (transfer->relay) add_call(transfer->relay->call);
    } else {
      add_call(std::get<KernelCall>(step));
    }
  }
  return uses;
}

std::vector<const Stream*> distinct(const std::vector<const Stream*>& uses) {
  std::vector<const Stream*> streams;
  for (const Stream* use : uses) {
    if (std::ranges::none_of(streams, [&](const Stream* each) { return *each == *use; }))
      streams.push_back(use);
  }
  return streams;
}

}  // namespace

bool lacks_descriptors(const StripLoop& loop, const Machine& machine) {
  if (std::ssize(loop.buffers) > machine.srf.descriptors) return true;
  const std::vector<const Stream*> uses = uses_of_streams(loop);
  return std::ssize(uses) > machine.srf.descriptors && std::ssize(distinct(uses)) > machine.srf.descriptors;
}

/// One for each stream, and as far as they go one for each copy of its buffer, which then never changes.
void RegisterChooser::choose_descriptors(StripLoop& loop) {
  std::vector<StreamDescriptors>& chosen = loop.descriptors = {};
  int& next = next_descriptor_;
  for (const Stream* stream : distinct(uses_of_streams(loop))) chosen.push_back({*stream});
  int spare = machine_.srf.descriptors - static_cast<int>(chosen.size());
  if (spare < 0) chosen.clear();
  for (auto& [stream, registers] : chosen) {
    const Buffer& buffer = loop.buffers[stream.buffer];
    const int stays_between = buffer.in_resident && buffer.in_resident->turn ? 2 * buffer.depth : 0;
    const int depth = std::max(buffer.depth, buffer.in_resident ? 2 : 1) +
                      (buffer.depth + stays_between <= spare ? stays_between : 0);
    registers = {next, depth - 1 <= spare ? depth : 1};
    spare -= registers.copies - 1;
    next += registers.copies;
  }
}

/// A load and a store of the same addresses share one write, to a pair of registers. Where there are too few,
/// the loads take turns at some and the stores at the others.
void RegisterChooser::choose_address_registers(StripLoop& loop) {
  int& next = next_address_register_;
  const auto give = [&](const std::vector<int>& steps, Registers registers) {
    for (const int step : steps) std::get<Transfer>(loop.steps[step]).address_registers = registers;
  };

  const std::vector<Group> groups = group_transfers(loop);
  int spare = machine_.memory.address_registers;
  std::vector<std::vector<int>> loads;
  std::vector<std::vector<int>> stores;
  for (const Group& group : groups) {
    constexpr int pair = 2;
    const int kept_for_others = groups.size() > 1 ? 2 : 0;
    if (!group.loads.empty() && !group.stores.empty() && spare >= pair + kept_for_others) {
      give(group.loads, {next, pair});
      give(group.stores, {next, pair});
      next += pair;
      spare -= pair;
      continue;
    }
    if (!group.loads.empty()) loads.push_back(group.loads);
    if (!group.stores.empty()) stores.push_back(group.stores);
  }

  const auto take_turns = [&](const std::vector<std::vector<int>>& users, int available) {
    const int count = std::min(static_cast<int>(users.size()), std::max(available, 1));
    for (int user = 0; user < std::ssize(users); ++user) give(users[user], {next + user % count});
    next += count;
    spare -= count;
  };
  take_turns(loads, spare - (stores.empty() ? 0 : 1));
  take_turns(stores, spare);
}

void RegisterChooser::choose(StripLoop& loop) {
  choose_descriptors(loop);
  choose_address_registers(loop);
}

void choose_registers(Region& region, const Machine& machine) {
  RegisterChooser chooser(machine);
  for (const bool spare : {false, true}) {
    for (StripLoop& loop : region.loops) {
      if (loop.is_spare == spare) chooser.choose(loop);
    }
  }
}

}  // namespace sf95c::plan
