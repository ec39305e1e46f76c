#include "imagine_sim/host/runtime.h"

#include <fmt/format.h>

#include <cstring>
#include <numeric>
#include <ostream>

#include "core/isa/arithmetic.h"
#include "imagine_sim/run_error.h"

namespace sf95c::sim {
namespace {

using isa::Routine;

void assign_text(std::span<char> to, std::string_view from) {
  const std::size_t common = std::min(to.size(), from.size());
  if (common > 0) std::memmove(to.data(), from.data(), common);
  std::ranges::fill(to.subspan(common), ' ');
}

int compare_text(std::string_view left, std::string_view right) {
  for (std::size_t index = 0; index < std::max(left.size(), right.size()); ++index) {
    const unsigned char one = index < left.size() ? left[index] : ' ';
    const unsigned char other = index < right.size() ? right[index] : ' ';
    if (one != other) return one < other ? -1 : 1;
  }
  return 0;
}

std::string with_numbers(std::string_view text, std::span<const isa::Bits> numbers) {
  std::string result(text);
  for (const isa::Bits number : numbers) {
    if (const std::size_t at = result.find('#'); at != std::string::npos)
      result.replace(at, 1, std::to_string(static_cast<std::int64_t>(number)));
  }
  return result;
}

}  // namespace

/// The values that a routine was called with, read as what they stand for.
class Runtime::Arguments {
 public:
  Arguments(std::span<const isa::Bits> values, ProcessorLink& link) : values_(values), link_(link) {}

  isa::Bits bits(std::size_t index) const { return values_[index]; }
  std::int64_t integer(std::size_t index) const { return static_cast<std::int64_t>(values_[index]); }
  std::span<const isa::Bits> from(std::size_t index) const { return values_.subspan(index); }

  std::span<char> bytes(std::size_t index, std::int64_t count, bool writes) const {
    const std::span<std::byte> found = link_.access(integer(index), count, writes);
    return {reinterpret_cast<char*>(found.data()), found.size()};
  }

  /// The memory whose address and length are at `index`.
  std::span<char> storage(std::size_t index, bool writes) const {
    return bytes(index, integer(index + 1), writes);
  }
  std::string_view text(std::size_t index) const {
    const std::span<char> characters = storage(index, false);
    return {characters.data(), characters.size()};
  }
  std::string word(std::size_t index) const {
    const std::string_view all = text(index);
    return std::string(all.substr(0, all.find_last_not_of(' ') + 1));
  }

  /// The last argument, which is the kind of an I/O item.
  std::size_t kind(io::Category category) const {
    const std::int64_t size = integer(values_.size() - 1);
    if (size == 4 || size == 8 || (category != io::Category::real && (size == 1 || size == 2))) return size;
    throw RunError(
        fmt::format("there is no {} of kind {}\nthe kinds are 4 and 8, and also 1 and 2 unless it is real",
                    name_of(category), size));
  }

  isa::Type type(std::size_t index) const {
    if (bits(index) <= static_cast<isa::Bits>(isa::Type::f64)) return static_cast<isa::Type>(bits(index));
    throw RunError(fmt::format(
        "{} is not the number of a type\nuse 0 to 5 for i8, i16, i32, i64, f32 and f64", integer(index)));
  }

 private:
  std::span<const isa::Bits> values_;
  ProcessorLink& link_;
};

Runtime::Runtime(ProcessorLink& link, Allocator& allocator, Meter& meter, const Machine& machine,
                 const Console& console, Environment* environment)
    : link_(link),
      allocator_(allocator),
      meter_(meter),
      machine_(machine),
      console_(console),
      environment_(environment != nullptr ? *environment : usual_environment_),
      input_output_(console, environment_),
      check_(link) {}

isa::Bits Runtime::call(Routine routine, std::span<const isa::Bits> values) {
  const Arguments arguments(values, link_);
  if (isa::is_input_output(routine)) return std::int64_t{call_input_output(routine, arguments)};
  switch (routine) {
    case Routine::allocate: return allocate(arguments.integer(0));
    case Routine::try_allocate: return allocator_.allocate(arguments.integer(0)).value_or(0);
    case Routine::release: release(arguments.integer(0)); break;
    case Routine::assign_text: {
      const std::string_view from = arguments.text(2);
      assign_text(arguments.storage(0, true), from);
      break;
    }
    case Routine::compare_text: {
      const std::string_view left = arguments.text(0);
      return std::int64_t{compare_text(left, arguments.text(2))};
    }
    case Routine::trimmed_length: return arguments.text(0).find_last_not_of(' ') + 1;
    case Routine::stop: stop_code_ = 0; break;
    case Routine::stop_code:
      stop(static_cast<int>(arguments.integer(0)), std::to_string(arguments.integer(0)));
      break;
    case Routine::stop_message: stop(0, arguments.text(0)); break;
    case Routine::exit: stop_code_ = static_cast<int>(arguments.integer(0)); break;
    case Routine::program_argument: return program_argument(arguments.integer(0), arguments.storage(1, true));
    case Routine::read_clock: link_.drain(); [[fallthrough]];
    case Routine::glance_at_clock: return seconds();
    case Routine::begin_measure: return meter_.begin(arguments.integer(0));
    case Routine::end_measure:
      meter_.end(arguments.integer(0));
      if (meter_.has_reached_limit()) stop_code_ = 0;
      break;
    case Routine::note_strip: note_strip(arguments); break;
    case Routine::fail: throw RunError(std::string(arguments.text(0)));
    case Routine::fail_if:
      if (arguments.integer(0) != 0) throw RunError(with_numbers(arguments.text(1), arguments.from(3)));
      break;
    default: call_check(routine, arguments);
  }
  return 0;
}

isa::Address Runtime::allocate(std::int64_t bytes) {
  if (const std::optional<isa::Address> address = allocator_.allocate(bytes)) return *address;
  throw RunError(
      fmt::format("no memory is left for an allocation of {} bytes\n"
                  "raise memory.size from {} bytes, or make the arrays smaller",
                  bytes, machine_.memory_bytes()));
}

void Runtime::release(isa::Address address) {
  if (address == 0) return;
  const std::optional<std::int64_t> bytes = allocator_.release(address);
  if (!bytes) {
    throw RunError(
        fmt::format("nothing is allocated at address {}\nrelease each allocation once only", address));
  }
  link_.access(address, *bytes, true);
}

void Runtime::stop(int code, std::string_view message) {
  console_.output.flush();
  console_.error << "STOP " << message << '\n';
  stop_code_ = code;
}

isa::Bits Runtime::seconds() {
  return isa::to_bits(static_cast<double>(environment_.read_clock(link_.now())) / (machine_.clock_mhz * 1e6));
}

void Runtime::note_strip(const Arguments& arguments) {
  NotedStrip& strip = strips_[{arguments.integer(0), arguments.integer(1)}];
  const std::span<const isa::Bits> extents = arguments.from(3);
  const auto size =
      static_cast<std::int64_t>(std::reduce(extents.begin(), extents.end(), isa::Bits{1}, std::multiplies{}));
  const auto fill = static_cast<isa::StripFill>(arguments.integer(2));
  if (fill != isa::StripFill::whole && size >= strip.largest_cut) {
    strip.fill = fill;
    strip.largest_cut = size;
  }
  if (size <= strip.size) return;
  strip.size = size;
  strip.shape.assign(extents.begin(), extents.end());
}

std::int64_t Runtime::program_argument(std::int64_t number, std::span<char> to) const {
  const std::vector<std::string>& all = environment_.arguments();
  const bool exists = number >= 0 && number < std::ssize(all);
  assign_text(to, exists ? all[number] : "");
  return exists ? std::ssize(all[number]) : -1;
}

void Runtime::begin_transfer(Routine routine, const Arguments& arguments) {
  const bool writes = routine == Routine::begin_write || routine == Routine::begin_internal_write;
  const bool is_internal = routine >= Routine::begin_internal_write;
  io::InputOutput::Pending& statement = input_output_.begin(writes ? "write" : "read");
  if (is_internal) {
    statement.internal_file = arguments.storage(0, writes);
  } else {
    statement.specifiers.numbers["unit"] = arguments.integer(0);
  }
  const std::size_t format = is_internal ? 2 : 1;
  if (arguments.integer(format) != 0) statement.format = arguments.text(format);
}

int Runtime::call_input_output(Routine routine, const Arguments& arguments) {
  using io::Category;
  const auto write_value = [&](Category category) {
    isa::Bits value = arguments.bits(0);
    input_output_.transfer(io::Direction::write,
                           {category, {reinterpret_cast<char*>(&value), arguments.kind(category)}});
  };
  const auto read_value = [&](Category category) {
    const std::size_t kind = arguments.kind(category);
    input_output_.transfer(io::Direction::read, {category, arguments.storage(0, true).first(kind)});
  };
  const auto specifiers = [&]() -> io::Specifiers& { return input_output_.innermost().specifiers; };
  switch (routine) {
    case Routine::begin_write:
    case Routine::begin_read:
    case Routine::begin_internal_write:
    case Routine::begin_internal_read: begin_transfer(routine, arguments); break;
    case Routine::begin_file: input_output_.begin(arguments.word(0)); break;
    case Routine::io_integer: specifiers().numbers[arguments.word(0)] = arguments.integer(2); break;
    case Routine::io_text: specifiers().texts[arguments.word(0)] = arguments.word(2); break;
    case Routine::io_result:
      specifiers().results[arguments.word(0)] = {.storage = arguments.storage(2, true)};
      break;
    case Routine::no_advance: specifiers().texts["advance"] = "no"; break;
    case Routine::catch_io_errors:
      input_output_.innermost().catches_errors = arguments.bits(0) != 0;
      input_output_.innermost().catches_end_of_file = arguments.bits(1) != 0;
      break;
    case Routine::write_complex: {
      std::string parts(2 * arguments.kind(Category::real), ' ');
      const io::Item item{Category::complex, parts};
      for (const int part : {0, 1}) item.part(part).set_bits(arguments.bits(part));
      input_output_.transfer(io::Direction::write, item);
      break;
    }
    case Routine::read_complex:
      input_output_.transfer(
          io::Direction::read,
          {Category::complex, arguments.bytes(0, 2 * arguments.kind(Category::real), true)});
      break;
    case Routine::begin_object: {
      io::NamedObject object{io::in_capitals(arguments.text(0))};
      for (std::size_t i = 2; arguments.from(i).size() >= 2; i += 2)
        object.shape.push_back({arguments.integer(i), arguments.integer(i + 1)});
      input_output_.begin_object(std::move(object));
      break;
    }
    case Routine::end_object: input_output_.end_object(); break;
    case Routine::io_status: return static_cast<int>(input_output_.innermost().status);
    case Routine::write_integer: write_value(Category::integer); break;
    case Routine::write_real: write_value(Category::real); break;
    case Routine::write_logical: write_value(Category::logical); break;
    case Routine::write_text:
      input_output_.transfer(io::Direction::write, {Category::character, arguments.storage(0, false)});
      break;
    case Routine::read_integer: read_value(Category::integer); break;
    case Routine::read_real: read_value(Category::real); break;
    case Routine::read_logical: read_value(Category::logical); break;
    case Routine::read_text:
      input_output_.transfer(io::Direction::read, {Category::character, arguments.storage(0, true)});
      break;
    default: return input_output_.end();
  }
  return 0;
}

void Runtime::call_check(Routine routine, const Arguments& arguments) {
  const auto real = [&](std::size_t index) { return isa::real_value(isa::Type::f64, arguments.bits(index)); };
  const auto allowance = [&](std::size_t tolerance, std::size_t sum) {
    return arguments.from(sum).empty()
               ? Allowance{real(tolerance)}
               : Allowance{real(tolerance), static_cast<int>(arguments.integer(sum)), real(sum + 1)};
  };
  link_.drain();
  switch (routine) {
    case Routine::check_element:
      return check_.remember(arguments.integer(0), arguments.type(1), arguments.text(2), arguments.from(4));
    case Routine::check_allow: return check_.allow(arguments.text(0), allowance(2, 3));
    case Routine::check_rewind: return check_.rewind();
    case Routine::check_compare: return check_.compare();
    default:
      return check_.compare_scalar(arguments.text(4), arguments.type(2), arguments.bits(0), arguments.bits(1),
                                   allowance(3, 6));
  }
}

}  // namespace sf95c::sim
