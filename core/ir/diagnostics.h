#pragma once

// Source files, places in them, and messages about those places.

#include <string>
#include <vector>

namespace sf95c::ir {

struct SourceFile {
  std::string name;
  std::string text;
};

/// `length` bytes from a line and column, both counted from 1, of an entry of the list of source files.
/// Line 0 is no place.
struct Location {
  int file = 0;
  int line = 0;
  int column = 0;
  int length = 1;
  bool operator==(const Location&) const = default;
};

enum class Severity {
  remark,
  warning,
  unsupported,  ///< Valid Fortran that sf95c cannot compile; an error like any other, but not the user's.
  error,
};

struct Diagnostic {
  Severity severity = Severity::error;
  Location location;
  std::string message;
  std::vector<std::string> notes;  ///< The cause and the remedy, a line each.
  std::vector<Location> related;   ///< Underlined too, if on the same line.
  bool operator==(const Diagnostic&) const = default;
};

class Diagnostics {
 public:
  /// Keeps a message, unless it repeats one.
  void add(Diagnostic diagnostic);
  void error(Location location, std::string message, std::vector<std::string> notes = {});

  bool has_errors() const;

  /// In the order of the source.
  std::vector<Diagnostic> sorted() const;

 private:
  std::vector<Diagnostic> all_;
};

/// The place and the message, the source line with a caret, and the notes.
std::string render(const Diagnostic& diagnostic, const std::vector<SourceFile>& files);

}  // namespace sf95c::ir
