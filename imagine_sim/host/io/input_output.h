#pragma once

#include <deque>

#include "imagine_sim/host/io/namelist.h"
#include "imagine_sim/host/io/statement.h"
#include "imagine_sim/host/io/units.h"

namespace sf95c::sim::io {

/// Fortran's I/O statements, piece by piece as core/isa/routine.h has them. A failure that the statement does
/// not catch is thrown as a `RunError`.
///
/// Input and output are gfortran 12's, but follow the standard where that does not: in two tabs with no field
/// between them, in the last digits of EN next to a power of ten, and in RU and RD of a value far below the
/// last place. A last line is read alike with and without its newline.
class InputOutput {
 public:
  InputOutput(const Console& console, Environment& environment) : units_(console, environment) {}

  /// A statement starts with its first item or its end, when all its specifiers are known.
  struct Pending {
    std::string word;  ///< Such as "read" or "open".
    std::optional<std::span<char>> internal_file;
    std::optional<std::string> format;  ///< Without one, a transfer is list-directed.
    Specifiers specifiers;
    bool catches_errors = false;
    bool catches_end_of_file = false;
    Status status = Status::ok;

    Connection* connection = nullptr;
    std::optional<InternalFile> buffer;
    std::optional<std::iostream> stream;
    std::optional<RecordWriter> internal_writer;
    std::optional<RecordReader> internal_reader;
    RecordWriter* writer = nullptr;
    RecordReader* reader = nullptr;
    Modes modes;
    Started statement;
    std::vector<NamedObject> objects;  ///< The namelist group, and those in it that are not yet ended.
    std::deque<std::string> values;    ///< Of a namelist that is written.
  };

  Pending& begin(std::string word);
  Pending& innermost();
  void transfer(Direction direction, const Item& item);
  void begin_object(NamedObject object);
  void end_object();

  /// Gives IOSTAT.
  int end();

  /// At the end of the run.
  void finish();

 private:
  void find_file(Pending& pending);
  void connect(Pending& pending);
  Statement& started(Pending& pending);
  void finish_namelist(Pending& pending);
  void act_on_file(Pending& pending);
  template <class Work>
  void attempt(Pending& pending, Work&& work);

  Units units_;
  std::deque<Pending> pending_;  ///< A function in an I/O list may have statements of its own.
};

}  // namespace sf95c::sim::io
