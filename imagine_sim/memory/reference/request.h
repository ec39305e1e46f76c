#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/isa/operation.h"
#include "core/isa/transfer.h"
#include "core/machine/address_map.h"
#include "imagine_sim/dram_command.h"

namespace sf95c::sim::reference {

/// How an address generator learns that the DRAM has served one read, or all the writes of a store.
struct Receipt {
  std::int64_t unserved = 0;
  DramCycles last_column = 0;  ///< The cycle of the latest column command.
  isa::Bits value = 0;         ///< Of a read.

  void sign(DramCycles column) {
    --unserved;
    last_column = std::max(last_column, column);
  }
};

/// The contents of a burst.
struct BurstData {
  static constexpr int mask_bytes = 4;
  std::vector<std::byte> bytes;
  std::uint64_t mask = 0;  ///< Of a write: a bit for each `mask_bytes` that it changes.
};

/// An access on its way from an address generator to the DRAM.
struct DramRequest {
  Receipt* receipt = nullptr;
  isa::Address address = 0;
  isa::Bits value = 0;
  int bytes = 0;
  bool is_write = false;
  std::shared_ptr<BurstData> burst;  ///< In place of `value`.
};

}  // namespace sf95c::sim::reference
