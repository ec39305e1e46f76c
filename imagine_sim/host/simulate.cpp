#include "imagine_sim/simulate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "imagine_sim/host/interpreter.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {

void require_room(const isa::Program& program, const Machine& machine) {
  const isa::Address end = isa::static_end(program, machine);
  if (end <= machine.memory_bytes()) return;
  std::string message = fmt::format("the program's data takes {} bytes, but the machine's memory has {}\n",
                                    end, machine.memory_bytes());
  const auto largest = std::ranges::max_element(program.data, {}, &isa::Data::bytes);
  if (largest != program.data.end()) {
    message += fmt::format("the largest item is {}, with {} bytes\n", largest->name, largest->bytes);
  }
  throw RunError(message + "raise memory.size, or make the arrays smaller");
}

Outcome simulate(const isa::Program& program, const Machine& machine, const Settings& settings,
                 const Console& console) {
  require_room(program, machine);
  MainMemory memory(machine.memory_bytes());
  for (const isa::Data& data : program.data) {
    std::memcpy(memory.at(data.address), data.initial.data(), data.initial.size());
  }
  return run_host(program, machine, settings, console, memory);
}

}  // namespace sf95c::sim
