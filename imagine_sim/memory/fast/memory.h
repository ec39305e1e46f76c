#pragma once

#include <memory>

#include "imagine_sim/audience.h"
#include "imagine_sim/main_memory.h"
#include "imagine_sim/memory/memory_system.h"
#include "imagine_sim/srf/fast_port.h"

namespace sf95c::sim::fast {

/// Moves a transfer's values as it starts. The generators then run many cycles at a time, ahead of the
/// channels and the SRF's port, which catch up when a generator needs to hear from them.
std::unique_ptr<MemorySystem> make_memory(const Machine& machine, const Settings& settings,
                                          MainMemory& memory, SrfArray& srf, FastPort& port,
                                          const Audience& audience);

}  // namespace sf95c::sim::fast
