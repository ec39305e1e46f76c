#include "imagine_sim/host/io/list_values.h"
#include "imagine_sim/host/io/statement.h"

namespace sf95c::sim::io {
namespace {

class ListDirectedRead : public Statement {
 public:
  ListDirectedRead(RecordReader& file, const Modes& modes) : file_(file), scanner_(file, modes, false) {}

  void transfer(const Item& item) override {
    if (repeats_ == 0 && !met_slash_) scan(item);
    if (met_slash_) return;
    --repeats_;
    scanner_.assign(item);
  }

  void finish() override { file_.end_record(); }

 private:
  /// Finds the next value, null value or slash.
  void scan(const Item& item) {
    // gfortran takes a blank first record for a separator too.
    if (follows_value_ || file_.rest().find_first_not_of(" \t\r") == std::string_view::npos)
      scanner_.accept_comma();
    follows_value_ = true;
    met_slash_ = scanner_.next_non_blank() == '/';
    repeats_ = scanner_.scan(item);
  }

  RecordReader& file_;
  ListScanner scanner_;
  int repeats_ = 0;             ///< Items that the value has still to serve.
  bool follows_value_ = false;  ///< So that the next comma ends that one, and is no null value.
  bool met_slash_ = false;
};

}  // namespace

Started list_directed_read(RecordReader& file, const Modes& modes) {
  return std::make_unique<ListDirectedRead>(file, modes);
}

}  // namespace sf95c::sim::io
