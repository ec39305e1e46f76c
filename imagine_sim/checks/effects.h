#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/isa/program.h"
#include "imagine_sim/checks/kernel_usage.h"
#include "imagine_sim/checks/memory_footprint.h"
#include "imagine_sim/command.h"

namespace sf95c::sim::checks {

/// One use of the controller's registers, the SRF or the control store.
struct Use {
  enum class Space { descriptor, address_register, scalar_register, srf, control_store };
  Space space = Space::srf;
  Range range;
  bool writes = false;

  /// A register is read at issue. Every other use lasts until the instruction is complete.
  bool ends_at_issue() const { return !writes && space <= Space::scalar_register; }
};

/// Such as "descriptor 3" or "SRF words 0 to 511".
std::string name_of(Use::Space space, Range range);

/// What one instruction reads and writes.
struct Effects {
  std::vector<Use> uses;
  MemoryFootprint memory;
  bool writes_memory = false;
};

/// Such as "the load at saxpy.stream:31".
std::string describe(const Command& command, const isa::Program& program);

/// Follows the commands as if each were complete before the next is sent, which is what their dependences
/// must bring about.
class EffectFinder {
 public:
  EffectFinder(const isa::Program& program, const Machine& machine);

  /// Throws `RunError` if the command reads what nothing has written, or if its own streams collide.
  Effects find(const Command& command);

 private:
  void find_transfer(const Command& command);
  void find_microcode_load(const Command& command);
  void find_kernel(const Command& command);
  void check_kernel_streams(const std::vector<isa::Descriptor>& streams,
                            const std::optional<KernelUsage::Trips>& trips) const;

  void use_register(Use::Space space, int number, bool writes);
  isa::Descriptor use_stream(int descriptor, bool writes);
  Range words_of(isa::Descriptor stream) const;
  Range control_store_words(int kernel) const;
  void require_written(Use::Space space, Range range);
  [[noreturn]] void object(const std::string& fault, const std::string& remedy) const;

  const isa::Program& program_;
  const Machine& machine_;
  std::vector<KernelUsage> kernels_;

  std::vector<isa::Descriptor> descriptors_;
  std::vector<isa::AddressRegister> address_registers_;
  std::vector<std::optional<isa::Bits>> scalars_;  ///< Absent if it is a kernel's result.
  std::map<Use::Space, RangeSet> written_;

  // During `find`.
  const Command* command_ = nullptr;
  Effects effects_;
};

}  // namespace sf95c::sim::checks
