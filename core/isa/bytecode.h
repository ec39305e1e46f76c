#pragma once

// The host's register bytecode, stream instructions included.

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/isa/operation.h"
#include "core/isa/routine.h"
#include "core/isa/transfer.h"

namespace sf95c::isa {

/// A register of the procedure if it is not negative; else entry `~operand` of the procedure's constants.
/// Registers start at zero and hold values in normal form, so a narrow integer serves as a wider one.
using Operand = std::int32_t;
constexpr Operand no_operand = std::numeric_limits<Operand>::min();

/// A line of `Program::files[file]`; line 0 is no place.
struct Place {
  int file = 0;
  int line = 0;
  auto operator<=>(const Place&) const = default;
};

/// An entry of `Program::tags`, with the value that `index` has when the host sends the instruction.
struct Tag {
  int name = 0;
  Operand index = no_operand;
  bool operator==(const Tag&) const = default;
};

/// What an instruction waits for. It depends on every earlier instruction that carries a tag of the same name
/// and index as one in its lists. A carried tag without an index has index 0; a listed one matches any index.
struct Ordering {
  std::vector<Tag> tags;
  std::vector<Tag> after_issue;
  std::vector<Tag> after_completion;
  bool operator==(const Ordering&) const = default;
};

// The stream instructions. The host keeps a copy of what it last sent to each register. With `if_changed` it
// compares first, for the price of one operation, and does not send a write that would change nothing.

struct WriteDescriptor {
  Operand number = no_operand;
  Operand start = no_operand;
  Operand length = no_operand;
  bool if_changed = false;
  bool operator==(const WriteDescriptor&) const = default;
};

struct WriteAddressRegister {
  Operand number = no_operand;
  Operand base = no_operand;
  Operand stride = no_operand;
  Operand record_words = no_operand;
  Operand index_limit = no_operand;  ///< Present if and only if the transfer is indexed.
  int element_bytes = 4;
  Dealing dealing = Dealing::by_word;
  bool if_changed = false;
  bool operator==(const WriteAddressRegister&) const = default;
};

/// Writes a microcontroller register. The host forgets its copy when it sends a kernel with a result there.
struct WriteArgument {
  Operand number = no_operand;
  Operand value = no_operand;
  bool if_changed = false;
  bool operator==(const WriteArgument&) const = default;
};

/// Reads a microcontroller register; the host waits for the answer.
struct ReadResult {
  Operand result = no_operand;
  Operand number = no_operand;
  Type type = Type::i32;
  bool operator==(const ReadResult&) const = default;
};

/// Reads the length of a descriptor; the host waits for the answer.
struct ReadLength {
  Operand result = no_operand;
  Operand descriptor = no_operand;

  bool operator==(const ReadLength&) const = default;
};

/// If a kernel has set the length of its index stream, it moves no more records than that has words.
struct Transfer {
  bool is_store = false;
  Operand descriptor = no_operand;
  Operand address_register = no_operand;
  Operand index_descriptor = no_operand;
  std::optional<Type> adds;  ///< A store adds its words, of this type, to those in memory, in their order.
  bool operator==(const Transfer&) const = default;
};

/// Brings a kernel from memory to the control store through the given SRF words, in pieces if it is longer.
/// The host does not send it if the kernel is still there from an earlier load; that test costs one
/// operation.
struct LoadMicrocode {
  int kernel = 0;
  Operand staging_start = no_operand;
  Operand staging_length = no_operand;
  bool operator==(const LoadMicrocode&) const = default;
};

struct RunKernel {
  int kernel = 0;
  std::vector<Operand> descriptors;  ///< One for each stream of the kernel.
  bool operator==(const RunKernel&) const = default;
};

/// Every later instruction waits until all earlier ones are complete. The host does not wait.
struct Barrier {
  bool operator==(const Barrier&) const = default;
};

using StreamInstruction = std::variant<WriteDescriptor, WriteAddressRegister, WriteArgument, ReadResult,
                                       ReadLength, Transfer, LoadMicrocode, RunKernel, Barrier>;

// The host's own instructions. A target is an index into the procedure's code.

struct Send {
  StreamInstruction instruction;
  Ordering ordering;
  std::vector<std::string> arrays;  ///< For reports: what each of its streams holds. May be empty.
  bool operator==(const Send&) const = default;
};

/// On the host, an integer division by zero is a fault of the program.
struct Compute {
  Op op = Op::copy;
  Type type = Type::i32;
  Operand result = no_operand;
  std::array<Operand, 3> operands = {no_operand, no_operand, no_operand};
  bool operator==(const Compute&) const = default;
};

struct Load {
  Type type = Type::i32;
  Operand result = no_operand;
  Operand address = no_operand;
  bool operator==(const Load&) const = default;
};

struct Store {
  Type type = Type::i32;
  Operand address = no_operand;
  Operand value = no_operand;
  bool operator==(const Store&) const = default;
};

/// The address of a byte of the procedure's frame in memory.
struct FrameAddress {
  Operand result = no_operand;
  std::int64_t offset = 0;
  bool operator==(const FrameAddress&) const = default;
};

/// Fails the run unless lower <= subscript <= upper.
struct CheckBounds {
  Operand subscript = no_operand;
  Operand lower = no_operand;
  Operand upper = no_operand;
  std::string array;
  int dimension = 1;
  bool operator==(const CheckBounds&) const = default;
};

struct Jump {
  int target = 0;
  bool operator==(const Jump&) const = default;
};

/// Jumps if whether the condition is other than zero equals `when`.
struct Branch {
  Operand condition = no_operand;
  bool when = true;
  int target = 0;
  bool operator==(const Branch&) const = default;
};

struct Call {
  int procedure = 0;
  std::vector<Operand> arguments;  ///< They arrive in the callee's first registers.
  Operand result = no_operand;
  bool operator==(const Call&) const = default;
};

struct CallRoutine {
  Routine routine = Routine::stop;
  std::vector<Operand> arguments;
  Operand result = no_operand;
  bool operator==(const CallRoutine&) const = default;
};

struct Return {
  Operand value = no_operand;
  bool operator==(const Return&) const = default;
};

constexpr int no_region = -1;

/// What the host does and sends from here on counts for this entry of `Program::regions`, or for none.
struct EnterRegion {
  int region = no_region;
  bool operator==(const EnterRegion&) const = default;
};

constexpr int callers_loop = -1;

/// The same for an entry of `Program::loops`, or for the loop in which the procedure was called.
struct EnterLoop {
  int loop = callers_loop;
  bool operator==(const EnterLoop&) const = default;
};

/// What the source asked for, which is what the host is charged for. A `Send` has its own price.
enum class Charge : std::uint8_t {
  none,
  operation,  ///< `host.cycles_per_operation`. On a `Compute`, it counts as arithmetic too.
  access,     ///< `host.cycles_per_access`.
};

struct HostInstruction {
  using What = std::variant<Compute, Load, Store, FrameAddress, CheckBounds, Jump, Branch, Call, CallRoutine,
                            Return, EnterRegion, EnterLoop, Send>;
  What what;
  Charge charge = Charge::none;
  Place place;
  bool operator==(const HostInstruction&) const = default;
};

struct Constant {
  Type type = Type::i32;
  Bits bits = 0;
  bool operator==(const Constant&) const = default;
};

struct Procedure {
  std::string name;
  int parameter_count = 0;
  int register_count = 0;
  std::int64_t frame_bytes = 0;
  std::vector<Constant> constants;
  std::vector<HostInstruction> code;  ///< Control never runs off the end.
  bool operator==(const Procedure&) const = default;
};

}  // namespace sf95c::isa
