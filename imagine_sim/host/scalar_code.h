#pragma once

// The interpreter's inner loop.

#include "imagine_sim/host/decoder.h"
#include "imagine_sim/host/loop_ledger.h"
#include "imagine_sim/host/profile.h"
#include "imagine_sim/host/registers.h"
#include "imagine_sim/main_memory.h"

namespace sf95c::sim {

struct ScalarRun {
  const Step* step = nullptr;  ///< The one to execute next.
  Registers registers;
  isa::Address frame = 0;
  int jumps_left = 0;
  Profile* profile = nullptr;    ///< Null unless the steps are to be counted.
  LoopLedger* ledger = nullptr;  ///< If it is null, the run stops where it enters or leaves a loop.
  Cycles ledger_clock = 0;       ///< At the start.
  int callers_loop = isa::callers_loop;
  std::span<BatchedLoop> loops;  ///< Of the procedure.
  std::vector<isa::Bits>* workspace = nullptr;
};

/// Runs until no jumps are left, or up to a step that is not arithmetic, a jump or an access; that is a
/// fault; or that touches memory while it is watched.
Work run_scalar_code(ScalarRun& state, MainMemory& memory, bool is_watched);

}  // namespace sf95c::sim
