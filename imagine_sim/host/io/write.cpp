#include "imagine_sim/host/io/format_control.h"
#include "imagine_sim/host/io/output_fields.h"
#include "imagine_sim/host/io/statement.h"

namespace sf95c::sim::io {
namespace {

class FormattedWrite : public Statement {
 public:
  FormattedWrite(RecordWriter& file, std::string_view format, const Modes& modes, bool advances)
      : file_(file), format_(format, modes), advances_(advances) {}

  void transfer(const Item& item) override {
    const Edit* edit = format_.next(true);
    for (; !edit->takes_item(); edit = format_.next(true)) act(*edit);
    format_.require_match(*edit, item);
    file_.put(formatted_field(*edit, format_.modes(), item));
  }

  void finish() override {
    while (const Edit* edit = format_.next(false)) act(*edit);
    if (!advances_) file_.fill_skipped_columns();
    file_.finish(advances_ && !has_dollar_);
  }

 private:
  void act(const Edit& edit) {
    switch (edit.kind) {
      case Edit::Kind::literal: return file_.put(edit.text);
      case Edit::Kind::right: return skip(edit.width);
      case Edit::Kind::left: return file_.move_to(file_.column() - edit.width);
      case Edit::Kind::tab: return file_.move_to(edit.width - 1);
      case Edit::Kind::next_record: return has_dollar_ ? file_.finish(false) : file_.next_record();
      default: has_dollar_ = true;
    }
  }

  void skip(int columns) {
    file_.move_to(file_.column() + columns);
    if (!advances_) file_.fill_skipped_columns();
  }

  RecordWriter& file_;
  FormatControl format_;
  bool advances_;
  bool has_dollar_ = false;
};

class ListDirectedWrite : public Statement {
 public:
  ListDirectedWrite(RecordWriter& file, Modes modes) : file_(file), modes_(std::move(modes)) {}

  void transfer(const Item& item) override {
    const bool is_text = item.category == Category::character && modes_.delimiter.value_or("").empty();
    if (!is_text || !follows_text_) file_.put(" ");
    file_.put(list_directed_field(item, modes_));
    follows_text_ = is_text;
  }

  void finish() override { file_.finish(true); }

 private:
  RecordWriter& file_;
  Modes modes_;
  bool follows_text_ = false;
};

}  // namespace

Started formatted_write(RecordWriter& file, std::string_view format, const Modes& modes, bool advances) {
  return std::make_unique<FormattedWrite>(file, format, modes, advances);
}

Started list_directed_write(RecordWriter& file, const Modes& modes) {
  return std::make_unique<ListDirectedWrite>(file, modes);
}

}  // namespace sf95c::sim::io
