#pragma once

#include <optional>

#include "sf95/source/lines.h"
#include "sf95/syntax/tree.h"

namespace sf95c::sf95 {

/// The program units of a file. An action with a mistake is reported and becomes CONTINUE; after any other
/// mistake there is no result, as whatever followed from it would only mislead.
std::optional<syntax::Block> parse(const Lines& source, ir::Diagnostics& diagnostics);

/// One unit that has no mistakes. Nothing in it has a place.
syntax::Stmt parse_built_in(std::string_view text);

/// Nothing unless the text is one expression. Nothing in it has a place.
std::optional<syntax::Expr> parse_expression(const std::string& text);

}  // namespace sf95c::sf95
