#pragma once

// What the parts of the reader share.

#include <optional>
#include <string>

#include "core/isa/program.h"
#include "core/isa/text/names.h"
#include "core/isa/text/scanner.h"

namespace sf95c::isa::text {

/// Sums of a few addresses and sizes cannot overflow.
constexpr std::int64_t largest_size = std::int64_t{1} << 58;

/// The program so far, and the names of its parts.
class Declarations {
 public:
  explicit Declarations(std::string file_name) : file_name_(std::move(file_name)) {}

  Program program;
  Names files{"source"};
  Names tags{"tag"};
  Names data{"data item"};
  Names kernels{"kernel"};
  Names loops{"loop"};
  Names regions{"region"};
  Names procedures{"procedure"};

  /// The tags that so far have only been waited for, and where that was first.
  std::map<int, Token> uncarried_tags;

  /// Above all data that has an address so far.
  Address data_end = first_address;

  /// The token's line in the .stream file itself.
  Place own_place(const Token& token);

  /// Reads `SOURCE:LINE` or `none`.
  Place read_place(Scanner& scanner) const;

  /// Reads `[at PLACE]`, of what begins with `opening`.
  Place read_at(Scanner& scanner, const Token& opening);

  /// Room for the data that the token declares.
  Address reserve(std::int64_t bytes, const Token& token);

 private:
  std::string file_name_;
  std::optional<int> own_file_;
};

/// Starts after the keyword `opening`, and reads to the kernel's end.
Kernel read_kernel(Scanner& scanner, const Token& opening, Declarations& declarations);

/// A procedure is read in two steps, since it may use what is declared after it.
struct ProcedureHead {
  Token opening;
  Variables registers;
  Scanner body;
};

/// Adds the procedure to the program, and skips its body.
ProcedureHead read_procedure_head(Scanner& scanner, const Token& opening, Declarations& declarations);

void read_procedure_body(ProcedureHead head, Procedure& procedure, Declarations& declarations);

}  // namespace sf95c::isa::text
