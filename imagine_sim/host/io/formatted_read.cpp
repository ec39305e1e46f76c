#include <fmt/format.h>

#include <algorithm>

#include "imagine_sim/host/io/format_control.h"
#include "imagine_sim/host/io/input_fields.h"
#include "imagine_sim/host/io/statement.h"

namespace sf95c::sim::io {
namespace {

using Kind = Edit::Kind;

int radix_of(Kind kind) {
  return kind == Kind::b ? 2 : kind == Kind::o ? 8 : kind == Kind::z ? 16 : 10;
}

std::string_view without_leading_blanks(std::string_view field) {
  return field.substr(std::min(field.find_first_not_of(' '), field.size()));
}

/// A field of blanks is zero.
std::string number_text(std::string_view field, const Modes& modes) {
  std::string text(without_leading_blanks(field));
  if (modes.blanks_are_zeros) std::ranges::replace(text, ' ', '0');
  if (modes.decimal_comma) std::ranges::replace(text, ',', '.');
  std::erase(text, ' ');
  return text.empty() ? "0" : text;
}

class FormattedRead : public Statement {
 public:
  FormattedRead(RecordReader& file, std::string_view format, const Modes& modes, bool advances)
      : file_(file), format_(format, modes), advances_(advances), first_column_(file.column()) {}

  void transfer(const Item& item) override {
    const Edit* edit = format_.next(true);
    for (; !edit->takes_item(); edit = format_.next(true)) act(*edit);
    format_.require_match(*edit, item);
    if (edit->width == 0) {
      throw IoError(
          Status::bad_format,
          fmt::format("{} has no width, so it cannot read\ngive it a width, or read with *", edit->text));
    }
    const bool is_text =
        edit->kind == Kind::a || (edit->kind == Kind::g && item.category == Category::character);
    const int width = edit->width != absent ? edit->width : is_text ? item.bytes() : 1;
    if (!advances_ && file_.rest().empty() && file_.is_cut_off()) file_.end_record();
    const std::string_view available = file_.rest().substr(0, width);
    if (!format_.modes().pads && std::ssize(available) < width) fail_at_end_of_record();
    const std::size_t comma =
        is_text || format_.modes().decimal_comma ? std::string::npos : available.find(',');
    const std::string_view field = available.substr(0, comma);
    characters_ += std::ssize(field);
    if (is_text) {
      // As in gfortran, the blanks that pad a short record do not push characters out of the item.
      item.set_text(field.substr(std::max<std::int64_t>(std::ssize(field) - item.bytes(), 0)));
    } else if (const Status status = convert(*edit, field, item); status != Status::ok) {
      const IoError error = bad_input(status, field, item, file_);
      if (advances_) file_.end_record();
      throw IoError(error);
    }
    const bool ends_at_comma = comma != std::string::npos;
    file_.move_to(file_.column() + (ends_at_comma ? std::ssize(field) + 1 : width));
    if (!advances_ && !ends_at_comma && std::ssize(field) < width) fail_at_end_of_record();
  }

  void finish() override {
    while (const Edit* edit = format_.next(false)) act(*edit);
    if (advances_) file_.end_record();
  }

  std::int64_t characters_read() const override { return characters_; }

 private:
  Status convert(const Edit& edit, std::string_view field, const Item& item) const {
    const Modes& modes = format_.modes();
    if (edit.kind == Kind::l || (edit.kind == Kind::g && item.category == Category::logical)) {
      return read_logical(without_leading_blanks(field), item);
    }
    if (edit.kind >= Kind::f && item.category == Category::real) {
      return read_real(number_text(field, modes), edit.digits, modes.scale, item);
    }
    return read_integer(number_text(field, modes), radix_of(edit.kind), item);
  }

  void act(const Edit& edit) {
    switch (edit.kind) {
      case Kind::right: return move_to(file_.column() + edit.width);
      case Kind::left: return move_to(std::max(file_.column() - edit.width, first_column_));
      case Kind::tab: return move_to(first_column_ + edit.width - 1);
      case Kind::next_record: first_column_ = 0; return file_.end_record();
      case Kind::literal:
        throw IoError(Status::bad_format,
                      fmt::format("a format for READ cannot hold the text '{}'\nskip its columns with {}X",
                                  edit.text, edit.text.size()));
      default: return;
    }
  }

  void move_to(std::int64_t column) {
    if (!advances_ && column > file_.column() + std::ssize(file_.rest())) fail_at_end_of_record();
    file_.move_to(column);
  }

  [[noreturn]] void fail_at_end_of_record() {
    file_.end_record();
    throw IoError(Status::end_of_record,
                  fmt::format("end of record: a READ that does not advance or pad needs more than {} holds\n"
                              "catch the end with IOSTAT=",
                              file_.place()));
  }

  RecordReader& file_;
  FormatControl format_;
  bool advances_;
  std::int64_t characters_ = 0;
  std::int64_t first_column_;  ///< No tab goes to the left of where the statement began.
};

}  // namespace

Started formatted_read(RecordReader& file, std::string_view format, const Modes& modes, bool advances) {
  return std::make_unique<FormattedRead>(file, format, modes, advances);
}

}  // namespace sf95c::sim::io
