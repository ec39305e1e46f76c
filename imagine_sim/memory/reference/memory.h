#pragma once

#include <memory>

#include "imagine_sim/audience.h"
#include "imagine_sim/main_memory.h"
#include "imagine_sim/memory/memory_system.h"
#include "imagine_sim/srf/srf_port.h"

namespace sf95c::sim::reference {

/// Runs one cycle at a time, and moves each word through the queue, the DRAM and the buffers.
std::unique_ptr<MemorySystem> make_memory(const Machine& machine, const Settings& settings,
                                          MainMemory& memory, SrfPort& port, const Audience& audience);

}  // namespace sf95c::sim::reference
