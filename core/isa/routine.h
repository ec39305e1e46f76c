#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sf95c::isa {

/// The host's run-time library. Arguments are passed by value and are integers of any type, unless noted. A
/// text is two arguments: its address and its length. Routines take no simulated time, but one that touches
/// memory waits for transfers as any access of the host does.
enum class Routine : std::uint8_t {
  allocate,      ///< (bytes) -> i64 address, never 0. The run fails if memory is full.
  try_allocate,  ///< The same, but gives 0 if memory is full.
  release,       ///< (address). Waits for the transfers that touch the block. Address 0 is ignored.

  assign_text,     ///< (text to, text from): cuts, or pads with blanks. The two may overlap.
  compare_text,    ///< (text, text) -> i32 -1, 0 or 1, the shorter padded with blanks.
  trimmed_length,  ///< (text) -> i32

  stop,          ///< ()
  stop_code,     ///< (code)
  stop_message,  ///< (text)
  exit,          ///< (code), without a message.
  fail,          ///< (text): a fault of the program, reported at the instruction's source line.
  fail_if,       ///< (condition, text, numbers...): the same unless it is 0. Each # stands for a number.

  program_argument,  ///< (number, text to) -> i32 its length, or -1 if there is none. Number 0 is the name.
  glance_at_clock,   ///< () -> f64 simulated seconds
  read_clock,        ///< The same, once every stream instruction has ended.

  // A program that has these is counted only between them. They nest, and wait for every stream instruction.
  begin_measure,  ///< (limit, or 0 for none) -> i64 what is left of the limit.
  end_measure,    ///< (calls or iterations done). The run ends once they add up to the limit.

  /// (region, its strip loop, `StripFill`, extents...): for the report, where only the run
  /// knows them.
  note_strip,
  count_flops,  ///< (number): the host's count of real operations grows by so many. See `Program::counting`.

  // An I/O statement is a begin, any options, its items, and `end_io`. Statements may nest. A format of
  // address 0 is list-directed. Units 5, 6 and 0 are standard input, output and error.
  begin_write,           ///< (unit, text format)
  begin_read,            ///< (unit, text format)
  begin_internal_write,  ///< (text file, text format)
  begin_internal_read,   ///< (text file, text format)
  begin_file,            ///< (text statement), such as "open" or "rewind".
  io_integer,            ///< (text keyword, value): a specifier, such as "unit" or "rec".
  io_text,               ///< (text keyword, text)
  io_result,             ///< (text keyword, address, bytes): where the answer goes.
  no_advance,            ///< (): ADVANCE='NO'
  catch_io_errors,  ///< (errors, end of file): those that are not 0 go to `end_io`, and do not fail the run.
  write_integer,    ///< (value, kind)
  write_real,       ///< (f32 or f64 value, kind)
  write_logical,    ///< (value, kind)
  write_text,       ///< (text)
  write_complex,    ///< (real part, imaginary part, kind)
  read_integer,     ///< (address, kind)
  read_real,        ///< (address, kind)
  read_logical,     ///< (address, kind)
  read_text,        ///< (text)
  read_complex,     ///< (address, kind)
  begin_object,     ///< (text name, lower, upper, ...): a namelist group, or an object or a component in it.
  end_object,       ///< (): of any but the group.
  io_status,        ///< () -> i32 IOSTAT so far.
  end_io,           ///< () -> i32 IOSTAT: 0, -1 at end of file, or gfortran's positive code.

  // For --check: code runs on the host, is undone, runs again as streams, and the two are compared. Each of
  // these first waits for every stream instruction. For a reordered sum, `check_allow` and `check_scalar`
  // also take (i32 sum, f64 the host's loss), which like the marks of sum_marks.h have no form in a .stream
  // file.
  check_element,  ///< (address, Type, text name, subscripts...): remembers the element and what it holds.
  check_allow,    ///< (text name, f64 tolerance): the elements of that array may differ by so much.
  check_rewind,   ///< (): what the remembered elements hold now is expected; they get their old values back.
  check_compare,  ///< (): fails the run at the first remembered element that differs, and forgets them all.
  check_scalar,  ///< (expected, found, Type, f64 tolerance, text name): fails the run if they differ by more.
};

constexpr int routine_count = static_cast<int>(Routine::check_scalar) + 1;

/// How the strips of one run of a loop were sized.
enum class StripFill {
  full,     ///< As long as the compiler has allowed.
  whole,    ///< One covered the loop.
  partial,  ///< The host has preferred shorter ones.
};

std::string_view name_of(Routine routine);
std::optional<Routine> routine_named(std::string_view name);

/// Whether it reads or writes a file.
constexpr bool is_input_output(Routine routine) {
  return routine >= Routine::begin_write && routine <= Routine::end_io;
}

constexpr bool begins_input_output(Routine routine) {
  return routine >= Routine::begin_write && routine <= Routine::begin_file;
}

/// Whether it is there to report a fault or a figure, so that the machine would not run it.
constexpr bool only_observes(Routine routine) {
  return routine == Routine::fail || routine == Routine::fail_if ||
         (routine >= Routine::begin_measure && routine <= Routine::count_flops) || routine > Routine::end_io;
}

/// Whether work may not move across it, since it tells when the work was done.
constexpr bool takes_the_time(Routine routine) {
  return routine >= Routine::read_clock && routine <= Routine::end_measure;
}

}  // namespace sf95c::isa
