#pragma once

#include <iosfwd>
#include <map>
#include <optional>

#include "core/isa/program.h"
#include "core/machine/machine.h"
#include "imagine_sim/dram_command.h"
#include "imagine_sim/environment.h"
#include "imagine_sim/observer.h"
#include "imagine_sim/statistics.h"

namespace sf95c::sim {

enum class Engine { fast, reference };

struct Settings {
  Engine engine = Engine::fast;
  std::optional<Cycles> max_cycles;
  DramLog* dram_log = nullptr;         ///< If given, receives every DRAM command.
  Environment* environment = nullptr;  ///< By default, the current folder and no arguments.
  bool check_streams = false;  ///< Fail on a missing dependence, an overlap or a read of unwritten data.
  std::vector<Observer*> observers;
};

/// The simulated program's units 5, 6 and 0.
struct Console {
  std::istream& input;
  std::ostream& output;
  std::ostream& error;
};

/// How the part between `begin_measure` and `end_measure` ran.
struct Measured {
  std::int64_t entries = 0;
  std::int64_t count = 0;  ///< Calls or iterations.
  bool reached_limit = false;
  Cycles whole_cycles = 0;  ///< With all that lies outside it.
};

/// The largest strip that a loop has noted.
struct NotedStrip {
  std::int64_t size = 0;
  std::vector<std::int64_t> shape;
  isa::StripFill fill = isa::StripFill::whole;  ///< That of the largest strip that did not cover the loop.
  std::int64_t largest_cut = 0;                 ///< Its size.
};

/// By the numbers of the region and of its loop.
using NotedStrips = std::map<std::pair<std::int64_t, std::int64_t>, NotedStrip>;

struct Outcome {
  int stop_code = 0;
  Statistics statistics;
  std::optional<Measured> measured;  ///< If present, the statistics are of that part alone.
  NotedStrips strips;
};

/// Throws `RunError` if the program's static data cannot fit the machine's memory. `simulate` begins with it.
void require_room(const isa::Program& program, const Machine& machine);

/// Runs a program whose kernels are scheduled and placed, to its end. Throws `RunError` if it fails.
Outcome simulate(const isa::Program& program, const Machine& machine, const Settings& settings,
                 const Console& console);

}  // namespace sf95c::sim
