#pragma once

// A stream processor that tests drive directly, in place of the host.

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "imagine_sim/controller/stream_processor.h"

namespace sf95c::sim {

/// The imagine preset with settings such as "memory.banks=2 srf.size=4KiB".
Machine imagine_with(const std::string& settings = "");

/// The kernels of `test_program`.
enum TestKernel {
  slow_copy,  ///< (in, out): a round every five cycles.
  fast_copy,  ///< (in, out): a round every cycle.
  twin_copy,  ///< (in, out, in, out): two rounds every cycle.
  counted,    ///< (in, out): as many rounds as register 0 says, one every three cycles.
  echo,       ///< No streams: register 1 becomes register 0.
};

/// Two regions, and kernels scheduled by hand for any machine with two adders and the preset's latencies.
isa::Program test_program(const Machine& machine);

/// Far above the kernels' images.
constexpr isa::Address data_address = 1 << 16;

Command write_descriptor(int number, std::int64_t start, std::int64_t length);
Command write_access(int number, const isa::AddressRegister& access);
Command write_argument(int number, isa::Bits value);
Command read_result(int number);
Command load(int address_register, std::vector<int> streams);
Command store(int address_register, std::vector<int> streams);
Command load_microcode(int kernel, isa::Descriptor staging);
Command run_kernel(int kernel, std::vector<int> streams);
Command barrier();

Command tagged(Command command, TagValue tag);
Command after_issue(Command command, TagValue tag);
Command after(Command command, TagValue tag);

class Rig {
 public:
  Rig(const Machine& rig_machine, const Settings& settings);

  /// Sends each command, with its place in the list as its line, and drains.
  void run(const std::vector<Command>& commands);

  /// The same, but drains after each command.
  void run_in_turn(const std::vector<Command>& commands);

  std::int32_t& word(isa::Address address) { return *reinterpret_cast<std::int32_t*>(memory.at(address)); }

  Machine machine;
  isa::Program program;
  MainMemory memory;
  StreamProcessor processor;
};

/// "LINE: MESSAGE" of the `RunError` that the action throws, or "" if it throws none.
std::string failure_of(const std::function<void()>& action);

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  int of(std::initializer_list<int> values) { return values.begin()[random_() % values.size()]; }

 private:
  std::mt19937 random_;
};

/// Gives the memory some of the rules that an SDRAM lacks. Its banks must be set.
void add_further_rules(Machine::Memory& memory, Dice& dice);

constexpr Engine both_engines[] = {Engine::reference, Engine::fast};

}  // namespace sf95c::sim
