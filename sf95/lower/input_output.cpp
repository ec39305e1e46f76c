#include "sf95/lower/input_output.h"

#include <fmt/format.h>

#include <sstream>

#include "sf95/error.h"
#include "sf95/lower/actuals.h"
#include "sf95/lower/constants.h"
#include "sf95/lower/expressions.h"
#include "sf95/lower/io_items.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using isa::Routine;
using Kind = syntax::Expr::Kind;

constexpr int error_unit = 0;
constexpr int input_unit = 5;
constexpr int output_unit = 6;

/// Each keyword, in the order of the standard, and a letter: c or i for a CHARACTER or INTEGER that is given;
/// C, I or L for a variable that gets an answer; ! if it is not supported; - if the code below deals with it.
std::string specifiers_of(const std::string& word) {
  const std::string common = " iostat:- err:- iomsg:C ";
  const std::string modes = " blank:c decimal:c delim:c pad:c round:c sign:c asynchronous:! ";
  if (word == "read" || word == "write")
    return "unit:- fmt:- nml:- end:- eor:- advance:c rec:i pos:i size:I id:!" + common + modes;
  if (word == "open")
    return "unit:i file:c status:c access:c form:c recl:i position:c action:c newunit:I encoding:! "
           "convert:!" +
           common + modes;
  if (word != "inquire") return (word == "close" ? "unit:i status:c" : "unit:i") + common;
  return "unit:i file:c exist:L opened:L named:L number:I recl:I nextrec:I size:I pos:I name:C access:C "
         "sequential:C direct:C stream:C form:C formatted:C unformatted:C blank:C position:C action:C read:C "
         "write:C readwrite:C delim:C pad:C decimal:C sign:C iolength:- round:! encoding:! asynchronous:! "
         "pending:! id:! convert:!" +
         common;
}

/// A file has no padding between components.
Expr bytes_in_a_file(const Type& type) {
  if (!type.is_derived()) return type.bytes();
  Expr sum = ir::integer(0, ir::Type::i64);
  for (const Component& each : type.record->components) {
    if (each.has_descriptor()) continue;
    Expr bytes = bytes_in_a_file(each.type);
    for (const Bounds& bounds : each.shape) bytes = bytes * bounds.extent();
    sum = sum + bytes;
  }
  return sum;
}

class Statement {
 public:
  Statement(Unit& unit, const syntax::InputOutput& statement, ir::Location location)
      : unit_(unit), code_(unit.code), statement_(statement), location_(location) {
    std::istringstream words(specifiers_of(statement.word));
    std::vector<std::string> keywords;
    for (std::string word; words >> word;) {
      keywords.push_back(word.substr(0, word.size() - 2));
      letters_[keywords.back()] = word.back();
    }
    syntax::Expr call{Kind::reference, {}, {{Kind::name, "this statement"}}, location};
    call.operands.insert(call.operands.end(), statement.controls.begin(), statement.controls.end());
    for (auto keyword = keywords.begin(); const syntax::Expr* each : match_arguments(call, keywords)) {
      if (each != nullptr) given_[*keyword] = *each;
      ++keyword;
    }
  }

  IoOutcome lower() {
    if (has("iolength")) {
      measure_items();
      return {};
    }
    if (!has("unit") && !has("newunit") && !(statement_.word == "inquire" && has("file")))
      fail(location_, "this statement names no unit",
           "give its number first; in READ and WRITE, * is the standard one");
    const bool is_transfer = statement_.word == "read" || statement_.word == "write";
    const Symbol* group = is_transfer ? find_group() : nullptr;
    if (!statement_.items.empty() && (!is_transfer || group != nullptr))
      fail(statement_.items.front().location, "this statement takes no list");
    is_transfer ? begin_transfer(group != nullptr)
                : code_.call(Routine::begin_file, text_arguments(code_, statement_.word));
    for (const auto& [keyword, expr] : given_) pass_specifier(keyword, expr);
    const bool catches_errors = has("iostat") || has("err");
    const bool catches_end = has("iostat") || has("end");
    if (catches_errors || catches_end)
      code_.call(Routine::catch_io_errors, {ir::integer(catches_errors), ir::integer(catches_end)});
    if (has("eor")) specify(Routine::io_integer, "eor", {ir::integer(1)});

    const Direction direction = statement_.word == "read" ? Direction::read : Direction::write;
    if (group != nullptr) transfer_namelist(unit_, direction, *group);
    for_each_item(unit_, statement_.items, catches_errors || catches_end || has("eor"),
                  [&](const Value& value) {
                    if (direction == Direction::read) require_definable(unit_, value);
                    transfer_value(code_, direction, value);
                  });
    const Expr status = code_.call(Routine::end_io, {}, ir::Type::i32);
    if (has("iostat")) code_.assign(variable("iostat", Category::integer).scalar(), status, Author::compiler);
    return {status, given_["end"], given_["eor"], given_["err"]};
  }

 private:
  bool has(const std::string& keyword) const { return given_.contains(keyword); }

  Value variable(const std::string& keyword, Category category) {
    Value value = evaluate(unit_, given_.at(keyword));
    require_scalar(value, category, keyword + "=");
    require_definable(unit_, value);
    return value;
  }

  void specify(Routine routine, const std::string& keyword, const Exprs& values) {
    Exprs arguments = text_arguments(code_, keyword);
    arguments.insert(arguments.end(), values.begin(), values.end());
    code_.call(routine, std::move(arguments));
  }

  void pass_specifier(const std::string& keyword, const syntax::Expr& expr) {
    const char letter = letters_.at(keyword);
    if (letter == '-') return;
    if (letter == '!') unsupported(expr.location, fmt::format("{}= in I/O", keyword));
    const Category category = letter == 'L'                    ? Category::logical
                              : letter == 'i' || letter == 'I' ? Category::integer
                                                               : Category::character;
    if (letter == 'i')
      return specify(Routine::io_integer, keyword,
                     {require_scalar(evaluate(unit_, expr), category, keyword + "=")});
    const Value value = letter == 'c' ? evaluate(unit_, expr) : variable(keyword, category);
    require_scalar(value, category, keyword + "=");
    specify(letter == 'c' ? Routine::io_text : Routine::io_result, keyword,
            {address_of(value), value.type.bytes()});
  }

  void measure_items() {
    const Expr bytes = code_.variable("bytes", ir::integer(0, ir::Type::i64));
    for_each_item(unit_, statement_.items, false, [&](const Value& value) {
      code_.assign(bytes, bytes + bytes_in_a_file(value.type) * size_of(value.extents), Author::compiler);
    });
    code_.assign(variable("iolength", Category::integer).scalar(), bytes, Author::compiler);
  }

  const Symbol* find_group() {
    if (!has("nml") && !has("fmt")) return nullptr;
    const syntax::Expr& name = given_.at(has("nml") ? "nml" : "fmt");
    const Symbol* symbol = name.kind == Kind::name ? unit_.find(name) : nullptr;
    if (symbol != nullptr && !symbol->namelist.empty()) return symbol;
    if (has("nml")) fail(name.location, "this is not the name of a NAMELIST group");
    return nullptr;
  }

  /// The format whose label ASSIGN has put there.
  Exprs assigned_format(const Value& holder) {
    Exprs text = {code_.variable("format", ir::integer(0, ir::Type::i64)),
                  code_.variable("length", ir::integer(0))};
    for (const auto& entry : unit_.formats) {
      code_.when(
          ir::combine(ir::Op::equal, holder.scalar(), ir::integer(entry.first)),
          [&] {
            const Exprs parts = text_arguments(code_, entry.second);
            for (const int i : {0, 1}) code_.assign(text[i], parts[i], Author::compiler);
          },
          {}, Author::compiler);
    }
    code_.when(
        ir::combine(ir::Op::equal, text[1], ir::integer(0)),
        [&] { fail_at_run_time(code_, "this variable holds the label of no FORMAT"); }, {}, Author::compiler);
    return text;
  }

  Exprs text_of(const syntax::Expr& format) {
    if (format.kind == Kind::star) return {ir::integer(0, ir::Type::i64), ir::integer(0)};
    if (format.kind == Kind::integer) {
      const auto found = unit_.formats.find(static_cast<int>(fold_integer(unit_, format)));
      if (found == unit_.formats.end())
        fail(format.location, fmt::format("no FORMAT has the label {}", format.text));
      return text_arguments(code_, found->second);
    }
    Value text = evaluate(unit_, format);
    if (text.is_array()) {
      text = materialised(code_, text);
      return {address_of(text), text.type.bytes() * size_of(text.extents)};
    }
    if (text.type.is(Category::integer) && text.place) return assigned_format(text);
    return {require_scalar(text, Category::character, "a format"), text.type.length};
  }

  void begin_transfer(bool is_namelist) {
    const bool writes = statement_.word == "write";
    const syntax::Expr& file = given_.at("unit");
    const Value unit = file.kind == Kind::star
                           ? scalar_value({}, ir::integer(writes ? output_unit : input_unit))
                           : evaluate(unit_, file);
    const bool is_unformatted = !has("fmt") && !is_namelist;
    Exprs arguments = text_of(has("fmt") && !is_namelist ? given_.at("fmt") : syntax::Expr{Kind::star});
    if (!unit.type.is_text()) {
      arguments.insert(arguments.begin(), require_scalar(unit, Category::integer, "a unit"));
      code_.call(writes ? Routine::begin_write : Routine::begin_read, std::move(arguments));
      if (is_unformatted) specify(Routine::io_text, "form", text_arguments(code_, "unformatted"));
      return;
    }
    if (is_unformatted) fail(location_, "an internal file needs a format", "* will do");
    if (writes) require_definable(unit_, unit);
    const Value text = side_by_side(unit, writes);
    arguments.insert(arguments.begin(), {text.first(), text.type.bytes() * size_of(text.extents)});
    code_.call(writes ? Routine::begin_internal_write : Routine::begin_internal_read, std::move(arguments));
    if (text.is_array()) specify(Routine::io_integer, "records", {size_of(text.extents)});
  }

  Value side_by_side(const Value& records, bool writes) {
    if (!records.is_array() || (records.place && records.place->is_contiguous)) return records;
    Value buffer = materialised(code_, records);
    if (writes) code_.at_end_of_block([&code = code_, records, buffer] { copy(code, records, buffer); });
    return buffer;
  }

  Unit& unit_;
  Code& code_;
  const syntax::InputOutput& statement_;
  ir::Location location_;
  std::map<std::string, char> letters_;
  std::map<std::string, syntax::Expr> given_;
};

}  // namespace

IoOutcome lower_input_output(Unit& unit, const syntax::InputOutput& statement, ir::Location location) {
  return Statement(unit, statement, location).lower();
}

void write_notice(Code& code, const std::string& words, const Value& value) {
  Exprs arguments = text_arguments(code, fmt::format("('{} ', g0)", words));
  arguments.insert(arguments.begin(), ir::integer(error_unit));
  code.call(Routine::begin_write, std::move(arguments));
  if (value) transfer_value(code, Direction::write, value);
  code.call(Routine::end_io, {});
}

}  // namespace sf95c::sf95
