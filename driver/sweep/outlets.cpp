#include "driver/sweep/outlets.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <limits>

#include "driver/files.h"

namespace sf95c::driver {
namespace {

using report::Point;

class StreamOutlet : public Outlet {
 public:
  StreamOutlet(std::ostream& stream, report::Layout layout, bool shows_marks)
      : stream_(stream), layout_(std::move(layout)), shows_marks_(shows_marks) {
    stream_ << layout_.head;
  }

  void add(std::size_t place, const Point& point) override {
    waiting_[place] = point;
    while (!shows_marks_ && waiting_.contains(written_)) write_first();
    flush();
  }

  void finish(const std::vector<report::Marks>& marks) override {
    for (auto& [place, point] : waiting_) {
      if (place < marks.size()) point = report::with_marks(std::move(point), marks[place]);
    }
    while (!waiting_.empty()) write_first();
    stream_ << layout_.tail;
    flush();
  }

 private:
  void write_first() {
    stream_ << (written_++ == 0 ? "" : layout_.separator) << layout_.row(waiting_.begin()->second);
    waiting_.erase(waiting_.begin());
  }

  void flush() {
    if (!stream_.flush()) throw cannot("write", "the points", errno);
  }

  std::ostream& stream_;
  report::Layout layout_;
  bool shows_marks_;
  std::map<std::size_t, Point> waiting_;
  std::size_t written_ = 0;
};

/// Open, and locked against other sweeps.
class HeldFile {
 public:
  explicit HeldFile(const std::string& path)
      : descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor < 0) throw cannot("write", path, errno);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return;  // some file systems have no locks
    close(descriptor);
    throw failure(Exit::bad_input,
                  fmt::format("another sweep is writing {}\ngive each shard a file of its own", path));
  }
  HeldFile(const HeldFile&) = delete;
  ~HeldFile() { close(descriptor); }

  const int descriptor;
};

class FileOutlet : public Outlet {
 public:
  FileOutlet(const std::string& path, report::Layout layout, const std::vector<Point>& earlier,
             const std::function<void()>& on_taking)
      : path_(path), layout_(std::move(layout)), file_(std::make_unique<HeldFile>(path)) {
    on_taking();
    for (const Point& point : earlier) {
      if (numbers_.try_emplace(report::identity_of(point.settings), rows_.size()).second)
        rows_.push_back({foreign, point});
    }
    rewrite();
  }

  /// The new row takes the place of the tail, in one write.
  void add(std::size_t place, const Point& point) override {
    const auto [number, is_new] = numbers_.try_emplace(report::identity_of(point.settings), rows_.size());
    if (!is_new) {
      rows_[number->second].place = place;
      return;
    }
    rows_.push_back({place, point});
    const std::string text = (rows_.size() == 1 ? "" : layout_.separator) + layout_.row(point) + layout_.tail;
    errno = ENOSPC;  // which a short write does not say
    const off_t at = lseek(file_->descriptor, -std::ssize(layout_.tail), SEEK_END);
    if (pwrite(file_->descriptor, text.data(), text.size(), at) != std::ssize(text) ||
        fsync(file_->descriptor) != 0)
      throw cannot("write", path_, errno);
  }

  void finish(const std::vector<report::Marks>& marks) override {
    for (Row& row : rows_) {
      if (row.place < marks.size()) row.point = report::with_marks(std::move(row.point), marks[row.place]);
    }
    std::ranges::stable_sort(rows_, {}, &Row::place);
    rewrite();
  }

 private:
  static constexpr std::size_t foreign = std::numeric_limits<std::size_t>::max();

  struct Row {
    std::size_t place = foreign;
    Point point;
  };

  void rewrite() {
    std::string text = layout_.head;
    for (const Row& row : rows_)
      text += (&row == rows_.data() ? "" : layout_.separator) + layout_.row(row.point);
    write_file(path_, text + layout_.tail);
    file_ = std::make_unique<HeldFile>(path_);
  }

  std::string path_;
  report::Layout layout_;
  std::unique_ptr<HeldFile> file_;
  std::vector<Row> rows_;
  std::map<std::string, std::size_t> numbers_;  ///< Of the rows, by identity.
};

}  // namespace

std::unique_ptr<Outlet> stream_outlet(std::ostream& stream, report::Layout layout, bool shows_marks) {
  return std::make_unique<StreamOutlet>(stream, std::move(layout), shows_marks);
}

std::unique_ptr<Outlet> file_outlet(const std::string& path, report::Layout layout,
                                    const std::vector<Point>& earlier,
                                    const std::function<void()>& on_taking) {
  return std::make_unique<FileOutlet>(path, std::move(layout), earlier, on_taking);
}

}  // namespace sf95c::driver
