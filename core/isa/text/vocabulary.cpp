#include "core/isa/text/vocabulary.h"

namespace sf95c::isa::text {

Charge default_charge(const HostInstruction::What& what) {
  if (std::holds_alternative<Compute>(what)) return Charge::operation;
  return std::holds_alternative<Load>(what) || std::holds_alternative<Store>(what) ? Charge::access
                                                                                   : Charge::none;
}

Signature signature_of(Routine routine) {
  switch (routine) {
    case Routine::allocate: return {"i", "[R =] allocate BYTES"};
    case Routine::try_allocate: return {"i", "[R =] try_allocate BYTES"};
    case Routine::release: return {"a", "release ADDRESS"};
    case Routine::assign_text: return {"anan", "assign_text TO_TEXT, FROM_TEXT"};
    case Routine::compare_text: return {"anan", "[R =] compare_text TEXT, TEXT"};
    case Routine::trimmed_length: return {"an", "[R =] trimmed_length TEXT"};
    case Routine::stop: return {"", "stop"};
    case Routine::stop_code: return {"i", "stop_code CODE"};
    case Routine::stop_message: return {"an", "stop_message TEXT"};
    case Routine::fail: return {"an", "fail TEXT"};
    case Routine::fail_if: return {"ian*", "fail_if CONDITION, TEXT, NUMBER..."};
    case Routine::begin_write: return {"ian", "begin_write UNIT, FORMAT_TEXT"};
    case Routine::begin_read: return {"ian", "begin_read UNIT, FORMAT_TEXT"};
    case Routine::begin_internal_write: return {"anan", "begin_internal_write FILE_TEXT, FORMAT_TEXT"};
    case Routine::begin_internal_read: return {"anan", "begin_internal_read FILE_TEXT, FORMAT_TEXT"};
    case Routine::no_advance: return {"", "no_advance"};
    case Routine::catch_io_errors: return {"ii", "catch_io_errors ERRORS, END_OF_FILE"};
    case Routine::write_integer: return {"ii", "write_integer VALUE, KIND"};
    case Routine::write_real: return {"vi", "write_real VALUE, KIND"};
    case Routine::write_logical: return {"ii", "write_logical VALUE, KIND"};
    case Routine::write_text: return {"an", "write_text TEXT"};
    case Routine::read_integer: return {"ai", "read_integer ADDRESS, KIND"};
    case Routine::read_real: return {"ai", "read_real ADDRESS, KIND"};
    case Routine::read_logical: return {"ai", "read_logical ADDRESS, KIND"};
    case Routine::read_text: return {"an", "read_text TEXT"};
    case Routine::exit: return {"i", "exit CODE"};
    case Routine::program_argument: return {"ian", "[R =] program_argument NUMBER, TO_TEXT"};
    case Routine::glance_at_clock: return {"", "[R =] glance_at_clock"};
    case Routine::read_clock: return {"", "[R =] read_clock"};
    case Routine::begin_measure: return {"i", "[R =] begin_measure LIMIT"};
    case Routine::end_measure: return {"i", "end_measure COUNT"};
    case Routine::note_strip: return {"iii*", "note_strip REGION_NUMBER, STRIP_NUMBER, IS_WHOLE, EXTENT..."};
    case Routine::count_flops: return {"i", "count_flops NUMBER"};
    case Routine::begin_file: return {"an", "begin_file STATEMENT_TEXT"};
    case Routine::io_integer: return {"ani", "io_integer KEYWORD_TEXT, VALUE"};
    case Routine::io_text: return {"anan", "io_text KEYWORD_TEXT, TEXT"};
    case Routine::io_result: return {"anai", "io_result KEYWORD_TEXT, ADDRESS, BYTES"};
    case Routine::write_complex: return {"vvi", "write_complex REAL, IMAGINARY, KIND"};
    case Routine::read_complex: return {"ai", "read_complex ADDRESS, KIND"};
    case Routine::begin_object: return {"an*", "begin_object NAME_TEXT, LOWER, UPPER, ..."};
    case Routine::end_object: return {"", "end_object"};
    case Routine::io_status: return {"", "[R =] io_status"};
    case Routine::end_io: return {"", "[R =] end_io"};
    case Routine::check_element:
      return {"aian*", "check_element ADDRESS, TYPE_NUMBER, NAME_TEXT, SUBSCRIPT..."};
    case Routine::check_allow: return {"and", "check_allow NAME_TEXT, TOLERANCE"};
    case Routine::check_rewind: return {"", "check_rewind"};
    case Routine::check_compare: return {"", "check_compare"};
    case Routine::check_scalar:
      return {"vvidan", "check_scalar EXPECTED, FOUND, TYPE_NUMBER, TOLERANCE, NAME_TEXT"};
  }
  return {};
}

std::optional<Type> argument_type(char letter) {
  if (letter == 'a') return Type::i64;
  if (letter == 'd') return Type::f64;
  return std::nullopt;
}

}  // namespace sf95c::isa::text
