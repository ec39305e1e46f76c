#include "imagine_sim/host/io/format_control.h"

#include <fmt/format.h>

namespace sf95c::sim::io {
namespace {

using Kind = Edit::Kind;

/// As in gfortran, A, B, O and Z edit the bytes of anything.
bool can_edit(Kind kind, const Item& item) {
  switch (kind) {
    case Kind::i: return item.category == Category::integer;
    case Kind::l: return item.category == Category::logical || item.category == Category::integer;
    case Kind::b:
    case Kind::o:
    case Kind::z: return item.bytes() <= 8;
    case Kind::a:
    case Kind::g: return true;
    default: return item.category == Category::real;
  }
}

std::string_view descriptors_for(Category category) {
  switch (category) {
    case Category::integer: return "I";
    case Category::real: return "F, E, ES";
    case Category::logical: return "L";
    default: return "A";
  }
}

}  // namespace

FormatControl::FormatControl(std::string_view format, Modes modes)
    : format_(format.substr(0, format.find_last_not_of(' ') + 1)),
      edits_(parse_format(format)),
      modes_(std::move(modes)) {}

const Edit* FormatControl::next(bool has_item) {
  while (position_ < edits_.size()) {
    const Edit& edit = edits_[position_];
    if (!has_item && (edit.takes_item() || edit.kind == Kind::colon)) return nullptr;
    if (edit.kind >= Kind::colon) {
      control(edit);
      continue;
    }
    if (edit.takes_item()) ++items_;
    if (++repeats_done_ == edit.repeat) {
      repeats_done_ = 0;
      ++position_;
    }
    return &edit;
  }
  if (!has_item) return nullptr;
  require_progress(items_at_reversion_);
  items_at_reversion_ = items_;
  position_ = reversion_start_;
  return &reversion_;
}

void FormatControl::control(const Edit& edit) {
  switch (edit.kind) {
    case Kind::scale: modes_.scale = edit.width; break;
    case Kind::plus_sign: modes_.plus_sign = edit.width != 0; break;
    case Kind::blanks_are_zeros: modes_.blanks_are_zeros = edit.width != 0; break;
    case Kind::decimal_comma: modes_.decimal_comma = edit.width != 0; break;
    case Kind::rounding: modes_.rounding = static_cast<Rounding>(edit.width); break;
    case Kind::open_group:
      if (groups_.empty()) reversion_start_ = position_;
      groups_.push_back({position_, edit.repeat, items_});
      break;
    case Kind::close_group: close_group(); break;
    default: break;
  }
  ++position_;
}

void FormatControl::close_group() {
  OpenGroup& group = groups_.back();
  if (group.repeats_left == absent) {
    require_progress(group.items_before);
    group.items_before = items_;
  } else if (--group.repeats_left == 0) {
    groups_.pop_back();
    return;
  }
  position_ = group.start;
}

void FormatControl::require_progress(std::int64_t items_before) const {
  if (items_ > items_before) return;
  throw IoError(Status::bad_format,
                fmt::format("the format {} has no descriptor for item {}\n"
                            "the part that repeats needs a data descriptor, such as I, F or A",
                            format_, items_ + 1));
}

void FormatControl::require_match(const Edit& edit, const Item& item) const {
  if (can_edit(edit.kind, item)) return;
  throw IoError(
      Status::bad_format,
      fmt::format("item {} is {}, but the format {} has {} for it\nuse {} or G for this item", items_,
                  name_of(item.category), format_, edit.text, descriptors_for(item.category)));
}

}  // namespace sf95c::sim::io
