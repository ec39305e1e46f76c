#pragma once

#include <map>
#include <string>

#include "driver/report/page/bins.h"
#include "imagine_sim/observer.h"

namespace sf95c::report {

/// The live words of each array in the SRF. A word lives from the start of the task that writes it to the end
/// of the last task that reads it, which is known only when it is overwritten.
class SrfOccupancy {
 public:
  void add(const sim::Task& task);

  /// At the end of the run: in words, by name.
  std::map<std::string, Bins>& finish();

 private:
  struct Piece {
    std::int64_t end = 0;
    Bins* array = nullptr;
    Cycles written = 0;
    Cycles last_use = 0;
  };
  using Pieces = std::map<std::int64_t, Piece>;  ///< By their first words.

  /// Gives the first piece from that word on.
  Pieces::iterator split_at(std::int64_t word);
  static void retire(const Pieces::value_type& piece, Cycles latest);

  Pieces pieces_;
  std::map<std::string, Bins> arrays_;
};

}  // namespace sf95c::report
