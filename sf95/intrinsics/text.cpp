// Character functions.

#include "sf95/error.h"
#include "sf95/intrinsics/table.h"
#include "sf95/lower/operators.h"

namespace sf95c::sf95 {
namespace {

using ir::Expr;
using ir::Op;
using isa::Routine;

Expr trimmed_length(Code& code, const Expr& address, const Expr& length) {
  return code.call(Routine::trimmed_length, {address, length}, ir::Type::i32);
}

/// The first or last position from 1 to `count` that passes the test, or 0.
Expr find_position(Code& code, const Expr& count, const Expr& wants_last,
                   const std::function<Expr(const Expr&)>& test) {
  Expr found = code.variable("position", ir::integer(0));
  code.loop(count, [&](const Expr& position) {
    const Expr is_wanted =
        ir::apply(Op::logical_or, {wants_last ? ir::convert(wants_last, ir::Type::i32) : ir::integer(0),
                                   ir::combine(Op::equal, found, ir::integer(0))});
    code.when(is_wanted, [&] { code.when(test(position), [&] { code.assign(found, position); }); });
  });
  return found;
}

Value length_trimmed(const Arguments& a) {
  return a.elemental(a.result(Category::integer),
                     [&code = a.code, length = a[0].type.length](const Exprs& x) {
                       return trimmed_length(code, x[0], length);
                     });
}

Value trim(const Arguments& a) {
  return scalar_value(text_type(trimmed_length(a.code, a[0].scalar(), a[0].type.length)), a[0].scalar());
}

Value adjust_left(const Arguments& a) {
  return a.elemental(a[0].type, [&code = a.code, type = a[0].type](const Exprs& x) {
    const Expr first = find_position(code, type.length, {}, [&](const Expr& position) {
      return ir::combine(Op::not_equal, character_at(code.program, x[0], position), ir::integer(' '));
    });
    const Expr blanks = at_least_zero(first - ir::integer(1));
    Expr result = new_temporary(code, type, {}).scalar();
    code.call(Routine::assign_text,
              {result, type.length, skip_characters(x[0], blanks), type.length - blanks});
    return result;
  });
}

Value adjust_right(const Arguments& a) {
  return a.elemental(a[0].type, [&code = a.code, type = a[0].type](const Exprs& x) {
    const Expr kept = trimmed_length(code, x[0], type.length);
    Expr result = new_temporary(code, type, {}).scalar();
    code.call(Routine::assign_text, {result, type.length, x[0], ir::integer(0)});
    code.call(Routine::assign_text, {skip_characters(result, type.length - kept), kept, x[0], kept});
    return result;
  });
}

Value find_substring(const Arguments& a) {
  const Expr length = a[1].type.length;
  const Expr count = a[0].type.length - length + ir::integer(1);
  return a.elemental(a.result(Category::integer), [=, &code = a.code](const Exprs& x) {
    return find_position(code, count, x[2], [&](const Expr& position) {
      const Expr part = skip_characters(x[0], position - ir::integer(1));
      const Expr order = code.call(Routine::compare_text, {part, length, x[1], length}, ir::Type::i32);
      return ir::combine(Op::equal, order, ir::integer(0));
    });
  });
}

/// `op` compares a character's position in the set with 0.
auto find_character(Op op) {
  return [op](const Arguments& a) {
    const Expr length = a[0].type.length;
    const Expr set_size = a[1].type.length;
    return a.elemental(a.result(Category::integer), [=, &code = a.code](const Exprs& x) {
      return find_position(code, length, x[2], [&](const Expr& position) {
        const Expr in_set = find_position(code, set_size, {}, [&](const Expr& member) {
          return ir::combine(Op::equal, character_at(code.program, x[0], position),
                             character_at(code.program, x[1], member));
        });
        return ir::combine(op, in_set, ir::integer(0));
      });
    });
  };
}

Value repeat(const Arguments& a) {
  Code& code = a.code;
  const Expr length = a[0].type.length;
  const Expr count = code.remember(ir::convert(a[1].scalar(), ir::Type::i32));
  code.when(
      ir::combine(Op::less, count, ir::integer(0)),
      [&] { fail_at_run_time(code, "the count of REPEAT is negative"); }, {}, Author::compiler);
  Value result = new_temporary(code, text_type(at_least_zero(count) * length), {});
  code.loop(count, [&](const Expr& k) {
    code.call(Routine::assign_text, {skip_characters(result.scalar(), (k - ir::integer(1)) * length), length,
                                     a[0].scalar(), length});
  });
  return result;
}

Value character_of(const Arguments& a) {
  Type type = a.result(Category::character, 1);
  type.length = ir::integer(1);
  return a.elemental(type, [type, &code = a.code](const Exprs& x) {
    if (x[0].is_constant()) return text_value(code, {static_cast<char>(x[0].bits())}).scalar();
    Expr result = new_temporary(code, type, {}).scalar();
    code.assign(character_at(code.program, result, ir::integer(1)), x[0]);
    return result;
  });
}

Value code_of(const Arguments& a) {
  if (a[0].type.length.integer().value_or(1) != 1)
    fail(a[0].location, "this must be one character", "name one, as in s(1:1)");
  return a.elemental(a.result(Category::integer), [&program = a.code.program](const Exprs& x) {
    return ir::combine(Op::bit_and, character_at(program, x[0], ir::integer(1)), ir::integer(255));
  });
}

auto lexical(Op op) {
  return [op](const Arguments& a) { return compare(a.code, op, a[0], a[1], a.location); };
}

}  // namespace

Intrinsics text_intrinsics() {
  constexpr std::string_view two_strings = "string_a:c string_b:c";
  return {
      {"achar", "i:i kind", character_of},
      {"adjustl", "string:c", adjust_left},
      {"adjustr", "string:c", adjust_right},
      {"char", "i:i kind", character_of},
      {"iachar", "c:c kind", code_of},
      {"ichar", "c:c kind", code_of},
      {"index", "string:c substring:c back:l? kind", find_substring},
      {"len_trim", "string:c kind", length_trimmed},
      {"lge", two_strings, lexical(Op::greater_equal)},
      {"lgt", two_strings, lexical(Op::greater)},
      {"lle", two_strings, lexical(Op::less_equal)},
      {"llt", two_strings, lexical(Op::less)},
      {"new_line", "a:c*", [](const Arguments& a) { return text_value(a.code, "\n"); }},
      {"repeat", "string:c! ncopies:i!", repeat},
      {"scan", "string:c set:c back:l? kind", find_character(Op::not_equal)},
      {"trim", "string:c!", trim},
      {"verify", "string:c set:c back:l? kind", find_character(Op::equal)},
  };
}

}  // namespace sf95c::sf95
