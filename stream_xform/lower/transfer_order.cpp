#include "stream_xform/lower/transfer_order.h"

#include <algorithm>
#include <set>

namespace sf95c::xform {
namespace {

struct TransferSite {
  const plan::StripLoop* loop = nullptr;
  int step = 0;
  plan::Transfer* transfer = nullptr;
  std::vector<dc::Reference> references;
  std::set<ir::VariableId> arrays;
};

std::vector<TransferSite> sites_of(plan::Region& region) {
  std::vector<TransferSite> sites;
  for (plan::StripLoop& loop : region.loops) {
    for (int step = 0; step < std::ssize(loop.steps); ++step) {
      if (auto* transfer = std::get_if<plan::Transfer>(&loop.steps[step])) {
        // Where its guard is false, a gather reads some element other than the one that it names.
        const bool strays = transfer->may_stray() || (transfer->origins.size() > 1 && !transfer->is_store);
        sites.push_back({&loop, step, transfer});
        for (const plan::Origin& origin : transfer->origins) {
          dc::Nest nest = loop.host_loops;
          nest.insert(nest.end(), origin.loops.begin(), origin.loops.end());
          sites.back().references.push_back({origin.element, transfer->is_store, nest, strays});
          sites.back().arrays.insert(origin.element.variable());
          if (strays) break;
        }
      }
    }
  }
  return sites;
}

class Orderer {
 public:
  Orderer(const plan::Region& region, dc::Dependences& dependences) : dependences_(dependences) {
    std::set<ir::LabelId> passed;
    ir::for_each_stmt(region.statements, [&](const ir::Stmt& stmt) {
      positions_.emplace(&stmt, positions_.size());
      if (const auto* label = stmt.as<ir::Label>()) passed.insert(label->id);
      if (const auto* jump = stmt.as<ir::Jump>()) jumps_back_ = jumps_back_ || passed.contains(jump->target);
    });
  }

  void consider(const TransferSite& earlier, const TransferSite& later) {
    if (!earlier.transfer->is_store && !later.transfer->is_store) return;
    const auto any_pair = [&](const auto& meet) {
      return std::ranges::any_of(earlier.references, [&](const dc::Reference& a) {
        return std::ranges::any_of(later.references, [&](const dc::Reference& b) { return meet(a, b); });
      });
    };
    using Reference = const dc::Reference&;
    const plan::StripLoop& loop = *later.loop;
    plan::Conflict conflict{earlier.loop->id, earlier.step};
    if (earlier.loop != &loop) {
      const bool can_precede =
          positions_.at(earlier.loop->source) <= positions_.at(loop.source) || jumps_back_ ||
          earlier.references.front().nest.front() == later.references.front().nest.front();
      if (!can_precede || !any_pair([&](Reference a, Reference b) { return dependences_.anywhere(a, b); }))
        return;
    } else {  // the lowering has ordered the transfers of one run
      if (loop.coverage && always_waits(later, earlier)) return;
      if (!any_pair([&](Reference a, Reference b) { return meet_across_runs(loop, a, b); })) return;
      conflict.level = 0;
    }
    later.transfer->conflicts.push_back(conflict);
  }

 private:
  static bool always_waits(const TransferSite& later, const TransferSite& earlier) {
    return std::ranges::any_of(later.transfer->conflicts, [&](const plan::Conflict& each) {
      return each.loop == plan::same_loop && each.step == earlier.step && !each.level;
    });
  }

  bool meet_across_runs(const plan::StripLoop& loop, const dc::Reference& a, const dc::Reference& b) {
    if (jumps_back_) return dependences_.anywhere(a, b);
    return std::ranges::any_of(
        loop.host_loops, [&](const ir::Stmt* outer) { return dependences_.may_be_carried_by(*outer, a, b); });
  }

  dc::Dependences& dependences_;
  std::map<const ir::Stmt*, std::size_t> positions_;  ///< In the order of the source.
  bool jumps_back_ = false;                           ///< Unless it does, only loops repeat statements.
};

}  // namespace

void order_transfers(plan::Region& region, dc::Dependences& dependences) {
  const std::vector<TransferSite> sites = sites_of(region);
  Orderer orderer(region, dependences);
  std::map<std::set<ir::VariableId>, std::vector<const TransferSite*>>
      rivals;  // those that may touch some arrays
  for (const TransferSite& later : sites) {
    const auto [entry, is_new] = rivals.try_emplace(later.arrays);
    const auto may_share = [&](ir::VariableId a, ir::VariableId b) {
      return dependences.may_share_bytes(a, b);
    };
    for (const TransferSite& each : is_new ? std::span(sites) : std::span<const TransferSite>()) {
      if (std::ranges::find_first_of(each.arrays, later.arrays, may_share) != each.arrays.end())
        entry->second.push_back(&each);
    }
    for (const TransferSite* earlier : entry->second) orderer.consider(*earlier, later);
  }
}

}  // namespace sf95c::xform
