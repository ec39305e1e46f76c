#pragma once

#include <string>
#include <vector>

#include "imagine_sim/host/io/format.h"
#include "imagine_sim/host/io/item.h"

namespace sf95c::sim::io {

/// Walks a format for one statement: repeat counts, groups, modes and reversion.
class FormatControl {
 public:
  FormatControl(std::string_view format, Modes modes);

  /// The next descriptor that takes an item or acts on the file; reversion gives a `next_record`. Null when
  /// the statement has no more items, and the format stops for lack of one.
  const Edit* next(bool has_item);

  const Modes& modes() const { return modes_; }

  /// Throws `IoError` unless the descriptor that `next` just gave can edit the item.
  void require_match(const Edit& edit, const Item& item) const;

 private:
  struct OpenGroup {
    std::size_t start = 0;
    int repeats_left = 0;
    std::int64_t items_before = 0;  ///< This repetition.
  };

  void control(const Edit& edit);
  void close_group();
  void require_progress(std::int64_t items_before) const;

  std::string format_;
  std::vector<Edit> edits_;
  Edit reversion_ = {.kind = Edit::Kind::next_record};
  Modes modes_;

  std::size_t position_ = 0;
  int repeats_done_ = 0;
  std::vector<OpenGroup> groups_;
  std::size_t reversion_start_ = 0;
  std::int64_t items_ = 0;
  std::int64_t items_at_reversion_ = 0;
};

}  // namespace sf95c::sim::io
