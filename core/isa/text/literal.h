#pragma once

// Numbers and strings, in both directions.

#include <optional>
#include <string>

#include "core/isa/bytecode.h"
#include "core/isa/text/scanner.h"

namespace sf95c::isa::text {

bool at_number(const Scanner& scanner);

/// Its type is that of its suffix, as in `1:i64`; else `expected`; else i32, i64 or f32 as it is spelled.
Constant read_number(Scanner& scanner, std::optional<Type> expected);

/// What `read_number` reads back with the same bits, and with a suffix only if it needs one.
std::string number_text(const Constant& constant, std::optional<Type> expected);

/// The type that `name`, which is a part of the token, stands for.
Type read_type(const Token& token, std::string_view name);

std::string quoted(std::string_view bytes);

}  // namespace sf95c::isa::text
