#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "imagine_sim/host/allocator.h"
#include "imagine_sim/host/io/input_output.h"
#include "imagine_sim/host/meter.h"
#include "imagine_sim/host/processor_link.h"
#include "imagine_sim/host/result_check.h"

namespace sf95c::sim {

/// The routines of core/isa/routine.h.
class Runtime {
 public:
  Runtime(ProcessorLink& link, Allocator& allocator, Meter& meter, const Machine& machine,
          const Console& console, Environment* environment);

  isa::Bits call(isa::Routine routine, std::span<const isa::Bits> values);

  void finish() { input_output_.finish(); }

  /// Present once the program has stopped.
  std::optional<int> stop_code() const { return stop_code_; }

  const NotedStrips& strips() const { return strips_; }

 private:
  class Arguments;

  isa::Address allocate(std::int64_t bytes);
  void release(isa::Address address);
  void stop(int code, std::string_view message);
  isa::Bits seconds();
  void note_strip(const Arguments& arguments);
  std::int64_t program_argument(std::int64_t number, std::span<char> to) const;
  void begin_transfer(isa::Routine routine, const Arguments& arguments);
  int call_input_output(isa::Routine routine, const Arguments& arguments);
  void call_check(isa::Routine routine, const Arguments& arguments);

  ProcessorLink& link_;
  Allocator& allocator_;
  Meter& meter_;
  const Machine& machine_;
  Console console_;
  Environment usual_environment_;
  Environment& environment_;
  io::InputOutput input_output_;
  ResultCheck check_;
  std::optional<int> stop_code_;
  NotedStrips strips_;
};

}  // namespace sf95c::sim
