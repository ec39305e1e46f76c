#pragma once

// What makes a character variable, and standard input, behave like files.

#include <span>
#include <streambuf>
#include <string>

namespace sf95c::sim::io {

class InternalFile : public std::streambuf {
 public:
  explicit InternalFile(std::span<char> text) {
    setg(text.data(), text.data(), text.data() + text.size());
    setp(text.data(), text.data() + text.size());
  }
};

/// Keeps what it has read, so that a program can go back in a pipe. It takes no more from its source than the
/// program asks for, so a dialogue at a terminal still works.
class RememberedInput : public std::streambuf {
 public:
  explicit RememberedInput(std::streambuf& source) : source_(source) {}
  const std::string& text() const { return text_; }

 protected:
  int_type underflow() override {
    const int_type next = source_.sbumpc();
    if (next == traits_type::eof()) return next;
    text_ += traits_type::to_char_type(next);
    seekpos(std::ssize(text_) - 1, std::ios_base::in);
    return next;
  }
  pos_type seekpos(pos_type position, std::ios_base::openmode /*which*/) override {
    if (position < 0 || position > std::ssize(text_)) return -1;
    setg(text_.data(), text_.data() + position, text_.data() + text_.size());
    return position;
  }
  pos_type seekoff(off_type offset, std::ios_base::seekdir from, std::ios_base::openmode which) override {
    return seekpos(offset + (from == std::ios_base::beg   ? 0
                             : from == std::ios_base::cur ? gptr() - eback()
                                                          : std::ssize(text_)),
                   which);
  }

 private:
  std::streambuf& source_;
  std::string text_;
};

}  // namespace sf95c::sim::io
