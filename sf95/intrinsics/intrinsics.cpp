#include "sf95/lower/intrinsics.h"

#include <fmt/format.h>

#include <map>

#include <utility>
#include "sf95/error.h"
#include "sf95/intrinsics/arguments.h"

namespace sf95c::sf95 {
namespace {

/// Fortran 77's names for one type of argument. As in gfortran with old code, the type is not enforced.
constexpr auto specific_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"alog", "log"},   {"alog10", "log10"}, {"amax1", "max"},    {"amin1", "min"},  {"amod", "mod"},
    {"dabs", "abs"},   {"dacos", "acos"},   {"dasin", "asin"},   {"datan", "atan"}, {"datan2", "atan2"},
    {"dcos", "cos"},   {"dcosh", "cosh"},   {"ddim", "dim"},     {"dexp", "exp"},   {"dfloat", "dble"},
    {"dint", "aint"},  {"dlog", "log"},     {"dlog10", "log10"}, {"dmax1", "max"},  {"dmin1", "min"},
    {"dmod", "mod"},   {"dnint", "anint"},  {"dsign", "sign"},   {"dsin", "sin"},   {"dsinh", "sinh"},
    {"dsqrt", "sqrt"}, {"dtan", "tan"},     {"dtanh", "tanh"},   {"float", "real"}, {"iabs", "abs"},
    {"idim", "dim"},   {"idint", "int"},    {"idnint", "nint"},  {"ifix", "int"},   {"isign", "sign"},
    {"max0", "max"},   {"min0", "min"},     {"sngl", "real"},    {"cabs", "abs"},   {"ccos", "cos"},
    {"cexp", "exp"},   {"clog", "log"},     {"csin", "sin"},     {"csqrt", "sqrt"},
});

/// Likewise, from other compilers.
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"algama", "log_gamma"}, {"and", "iand"},         {"cdabs", "abs"},       {"cdcos", "cos"},
    {"cdexp", "exp"},        {"cdlog", "log"},        {"cdsin", "sin"},       {"cdsqrt", "sqrt"},
    {"dconjg", "conjg"},     {"derf", "erf"},         {"derfc", "erfc"},      {"dgamma", "gamma"},
    {"dimag", "aimag"},      {"dlgama", "log_gamma"}, {"dreal", "dble"},      {"imag", "aimag"},
    {"imagpart", "aimag"},   {"realpart", "real"},    {"dacosh", "acosh"},    {"dasinh", "asinh"},
    {"datanh", "atanh"},     {"lgamma", "log_gamma"}, {"lnblnk", "len_trim"}, {"lshift", "shiftl"},
    {"or", "ior"},           {"rshift", "shifta"},    {"xor", "ieor"},        {"zabs", "abs"},
    {"zcos", "cos"},         {"zexp", "exp"},         {"zlog", "log"},        {"zsin", "sin"},
    {"zsqrt", "sqrt"},
});

using Table = std::map<std::string_view, Intrinsic>;

Table build_table() {
  Table table;
  for (const auto& part :
       {array_intrinsics, bit_intrinsics, complex_intrinsics, inquiry_intrinsics, numeric_intrinsics,
        real_model_intrinsics, reduction_intrinsics, system_intrinsics, text_intrinsics}) {
    for (const Intrinsic& intrinsic : part()) table.emplace(intrinsic.name, intrinsic);
  }
  for (const auto& [specific, generic] : specific_names) table.emplace(specific, table.at(generic));
  for (const auto& [other, usual] : other_names) table.emplace(other, table.at(usual));
  return table;
}

const Table& table() {
  static const Table built = build_table();
  return built;
}

const Table& subroutines() {
  static const Table built = [] {
    Table table;
    for (const auto& part : {allocation_subroutines, bit_subroutines, system_subroutines}) {
      for (const Intrinsic& intrinsic : part()) table.emplace(intrinsic.name, intrinsic);
    }
    return table;
  }();
  return built;
}

bool is_among(std::string_view names, const std::string& name) {
  return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

/// The arguments as they are if the condition holds.
struct Case {
  ir::Expr condition;
  Arguments arguments;
};

/// None, unless only the run knows a DIM, or whether an argument is present.
std::vector<Case> cases_of(const Intrinsic& intrinsic, Arguments arguments) {
  std::vector<Case> cases;
  if (!arguments.doubtful.empty()) {
    const std::size_t position = arguments.doubtful.back();
    arguments.doubtful.pop_back();
    const ir::Expr is_there = presence_of(arguments[position]);
    cases.push_back({is_there, arguments});
    arguments.values[position] = {};
    cases.push_back({ir::logical_not(is_there), arguments});
  } else if (const auto position = std::exchange(arguments.unknown_dimension, std::nullopt)) {
    const ir::Expr given = arguments[*position].scalar();
    for (int d = 1; d <= arguments[0].rank() + (intrinsic.name == "spread" ? 1 : 0); ++d) {
      arguments.values[*position] = scalar_value({}, ir::integer(d));
      cases.push_back({ir::combine(ir::Op::equal, given, ir::integer(d)), arguments});
    }
  }
  return cases;
}

/// The result is made for each case. A mistake in any but the first matters only if the run meets it.
Value lower_for_any_case(const Intrinsic& intrinsic, const Arguments& arguments) {
  const std::vector<Case> cases = cases_of(intrinsic, arguments);
  if (cases.empty()) return intrinsic.lower(arguments);
  Code& code = arguments.code;
  Value sample;
  code.block([&] { sample = lower_for_any_case(intrinsic, cases.front().arguments); });
  Value result = temporary_holder(code, sample.type, sample.rank(), false);
  for (const Case& each : cases) {
    ir::Diagnostics ignored;
    attempt(ignored, [&] {
      code.when(each.condition, [&] {
        const Value value = lower_for_any_case(intrinsic, each.arguments);
        allocate(code, result, shape_from_one(value.extents), value.type.length);
        copy(code, result, value);
      });
    });
  }
  const std::string cause = arguments.doubtful.empty() ? "DIM names no dimension of the array"
                                                       : "this needs an argument that is absent";
  code.when(
      ir::logical_not(has_target(result)), [&] { fail_at_run_time(code, cause); }, {}, Author::compiler);
  result.place->is_whole = false;
  return result;
}

}  // namespace

bool is_intrinsic_function(const std::string& name) {
  return table().contains(name);
}

Value call_intrinsic_function(Unit& unit, const syntax::Expr& call) {
  const std::string& name = syntax::base_of(call).text;
  const Intrinsic& intrinsic =
      table().at(name == "atan" && syntax::arguments_of(call).size() == 2 ? "atan2" : name);
  Value result = lower_for_any_case(intrinsic, evaluate_arguments(unit, call, intrinsic.signature));
  result.location = call.location;
  if (result.place && result.place->symbol != nullptr) result.place.reset();  // a result is never a variable
  return result;
}

bool is_intrinsic_subroutine(const std::string& name) {
  return subroutines().contains(name);
}

void call_intrinsic_subroutine(Unit& unit, const syntax::Expr& call) {
  const Intrinsic& intrinsic = subroutines().at(syntax::base_of(call).text);
  intrinsic.lower(evaluate_arguments(unit, call, intrinsic.signature));
}

bool is_extension(const std::string& name) {
  constexpr std::string_view later =
      " acosh asinh atanh dcmplx dfloat erf erfc exit findloc gamma hypot isnan leadz log_gamma move_alloc "
      "new_line norm2 popcnt poppar shifta shiftl shiftr sizeof storage_size trailz ";
  return is_among(later, name) ||
         std::ranges::count(other_names, name, &std::pair<std::string_view, std::string_view>::first) > 0;
}

void reject_if_missing_intrinsic(const syntax::Expr& name) {
  constexpr std::string_view missing =
      " access acosd alarm asind atan2d atand backtrace besj0 besj1 besjn bessel_j0 bessel_j1 bessel_jn "
      "bessel_y0 bessel_y1 "
      "bessel_yn besy0 besy1 besyn bge bgt ble blt c_associated c_f_pointer c_funloc c_loc c_sizeof chdir "
      "chmod complex cosd cotan ctime dshiftl dshiftr erfc_scaled execute_command_line fdate fget fgetc "
      "fnum fput fputc free fseek fstat ftell getcwd getlog getpid getuid gmtime hostnm iall iany idate "
      "int2 int8 iparity is_contiguous isatty itime kill link loc lstat ltime malloc maskl maskr mclock "
      "merge_bits null num_images parity perror ran random_init rank reduce rename selected_char_kind "
      "signal sind sleep stat symlnk system tand this_image time time8 umask unlink ";
  if (is_among(missing, name.text))
    unsupported(name.location, fmt::format("the intrinsic procedure '{}'", name.text));
}

}  // namespace sf95c::sf95
