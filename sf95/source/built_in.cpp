#include "sf95/source/built_in.h"

#include <algorithm>
#include <array>

namespace sf95c::sf95 {
namespace {

struct Source {
  std::string_view name;  ///< That of a subroutine follows "call ", since a function may have it too.
  std::string_view text;
};

constexpr auto sources = std::to_array<Source>({
    {"iso_fortran_env", R"(
module iso_fortran_env
  integer, parameter :: input_unit = 5, output_unit = 6, error_unit = 0, iostat_end = -1, iostat_eor = -2
  integer, parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8, real32 = 4, real64 = 8, real128 = 16
  integer, parameter :: character_storage_size = 8, file_storage_size = 8, numeric_storage_size = 32
  integer, parameter :: integer_kinds(4) = [1, 2, 4, 8], logical_kinds(4) = [1, 2, 4, 8]
  integer, parameter :: real_kinds(2) = [4, 8], character_kinds(1) = [1]
  external compiler_options, compiler_version
end)"},
    {"compiler_options", "character(0) function compiler_options(); end"},
    {"compiler_version", "character(5) function compiler_version(); compiler_version = 'sf95c'; end"},
    {"iso_c_binding", R"(
module iso_c_binding
  integer, parameter :: c_bool = 1, c_char = 1, c_signed_char = 1, c_short = 2, c_int = 4, c_long = 8
  integer, parameter :: c_long_long = 8, c_size_t = 8, c_intptr_t = 8
  integer, parameter :: c_int8_t = 1, c_int16_t = 2, c_int32_t = 4, c_int64_t = 8
  integer, parameter :: c_float = 4, c_double = 8, c_float_complex = 4, c_double_complex = 8
  character, parameter :: c_null_char = achar(0), c_new_line = achar(10)
end)"},
    {"omp_lib", R"(
module omp_lib
  external omp_get_max_threads, omp_get_num_procs, omp_get_num_threads, omp_get_thread_num, omp_get_wtime
  external omp_set_num_threads
end)"},
    {"omp_get_max_threads", "integer function omp_get_max_threads() result(n); n = 1; end"},
    {"omp_get_num_procs", "integer function omp_get_num_procs() result(n); n = 1; end"},
    {"omp_get_num_threads", "integer function omp_get_num_threads() result(n); n = 1; end"},
    {"omp_get_thread_num", "integer function omp_get_thread_num() result(n); n = 0; end"},
    {"omp_get_wtime", "real(8) function omp_get_wtime() result(t); t = sf95c$seconds(); end"},
    {"call omp_set_num_threads", "subroutine omp_set_num_threads(num_threads); end"},

    {"mysecond", "real(8) function mysecond(); mysecond = sf95c$seconds(); end"},
    {"wtime", "real(8) function wtime(); wtime = sf95c$seconds(); end"},
    {"call wtime", "subroutine wtime(t); real(8) t; t = sf95c$seconds(); end"},
    {"second", "real function second(); second = sf95c$seconds(); end"},
    {"call second", "subroutine second(time); time = sf95c$seconds(); end"},
    {"secnds", "real function secnds(x); secnds = sf95c$seconds() - x; end"},
    {"etime", "real function etime(values); real values(2); call sf95c$etime(values, etime); end"},
    {"call etime", "subroutine etime(values, time); real values(2); call sf95c$etime(values, time); end"},
    {"call sf95c$etime", R"(
subroutine sf95c$etime(values, time)
  real :: values(2)
  time = sf95c$seconds()
  values(1) = time; values(2) = 0
end)"},
    {"dtime", "real function dtime(values); real values(2); call sf95c$dtime(values, dtime); end"},
    {"call dtime", "subroutine dtime(values, time); real values(2); call sf95c$dtime(values, time); end"},
    {"call sf95c$dtime", R"(
subroutine sf95c$dtime(values, time)
  real :: values(2)
  real(8) :: now, before = 0
  now = sf95c$seconds()
  time = now - before; before = now
  values(1) = time; values(2) = 0
end)"},
    {"call date_and_time", R"(
subroutine date_and_time(date, time, zone, values)
  character(*), optional :: date, time, zone
  integer, optional :: values(:)
  character(18) :: text
  integer(8) :: ms
  ms = sf95c$seconds() * 1000
  nd = 1 + ms / 86400000; nh = mod(ms / 3600000, 24); nm = mod(ms / 60000, 60); ns = mod(ms / 1000, 60)
  ms = mod(ms, 1000)
  write (text, '("200001", 4i2.2, ".", i3.3)') nd, nh, nm, ns, ms
  if (present(date)) date = text(:8)
  if (present(time)) time = text(9:)
  if (present(zone)) zone = '+0000'
  if (present(values)) values(:8) = [2000, 1, nd, 0, nh, nm, ns, int(ms)]
end)"},

    {"irand", R"(
integer function irand(flag)
  integer, optional :: flag
  integer(8) :: seed
  common /sf95c$rand/ seed
  if (seed == 0) seed = 1
  if (present(flag)) then
    if (flag /= 0) seed = merge(123459876, flag, flag == 1)
  end if
  seed = mod(16807 * seed, 2147483647_8)
  irand = seed
end)"},
    {"rand",
     "real function rand(flag); integer, optional :: flag; rand = iand(irand(flag) - 1, -512) / 2.0**31; "
     "end"},
    {"call srand", R"(
subroutine srand(start)
  integer :: start
  integer(8) :: seed
  common /sf95c$rand/ seed
  seed = merge(123459876, start, start == 0)
end)"},

    {"command_argument_count", R"(
integer function command_argument_count() result(n)
  character :: unused
  n = 0
1 if (sf95c$argument(n + 1, unused) < 0) return
  n = n + 1
  go to 1
end)"},
    {"iargc", "integer function iargc(); iargc = command_argument_count(); end"},
    {"call getarg",
     "subroutine getarg(pos, value); integer pos; character(*) value; n = sf95c$argument(pos, value); end"},
    {"call get_command_argument", R"(
subroutine get_command_argument(number, value, length, status)
  character(*), optional :: value
  integer, optional :: length, status
  character :: unused
  n = sf95c$argument(number, unused)
  if (present(length)) length = max(n, 0)
  if (present(status)) status = merge(42, 0, n < 0)
  if (.not. present(value)) return
  n = sf95c$argument(number, value)
  if (present(status) .and. n > len(value)) status = -1
end)"},
    {"call get_command", R"(
subroutine get_command(command, length, status)
  character(*), optional :: command
  integer, optional :: length, status
  character :: unused
  i = 0; last = -1
1 n = sf95c$argument(i, unused)
  if (n >= 0) then
    if (present(command)) n = sf95c$argument(i, command(last + 2:))
    i = i + 1; last = last + 1 + n
    go to 1
  end if
  if (present(length)) length = last
  if (present(status)) status = 0
  if (present(status) .and. present(command)) status = merge(-1, 0, last > len(command))
end)"},
    {"call getenv", "subroutine getenv(name, value); character(*) name, value; value = ''; end"},
    {"call get_environment_variable", R"(
subroutine get_environment_variable(name, value, length, status, trim_name)
  character(*) :: name
  character(*), optional :: value
  integer, optional :: length, status
  logical, optional :: trim_name
  if (present(value)) value = ''
  if (present(length)) length = 0
  if (present(status)) status = 1
end)"},

    {"call abort", "subroutine abort; error stop 134; end"},
    {"call flush", "subroutine flush(unit); integer, optional :: unit; if (present(unit)) flush (unit); end"},
    {"is_iostat_end",
     "elemental logical function is_iostat_end(i); intent(in) i; is_iostat_end = i == -1; end"},
    {"is_iostat_eor",
     "elemental logical function is_iostat_eor(i); intent(in) i; is_iostat_eor = i == -2; end"},
});

}  // namespace

std::string_view built_in_source(std::string_view name) {
  const auto* const found = std::ranges::find(sources, name, &Source::name);
  return found == sources.end() ? std::string_view() : found->text;
}

}  // namespace sf95c::sf95
