#pragma once

#include <streambuf>
#include <string>

namespace sf95c::driver {

/// Passes a program's output along, and keeps a copy.
class OutputRecorder : public std::streambuf {
 public:
  explicit OutputRecorder(std::streambuf& sink) : sink_(sink) {}
  const std::string& text() const { return text_; }

 protected:
  std::streamsize xsputn(const char* characters, std::streamsize count) override {
    text_.append(characters, count);
    return sink_.sputn(characters, count);
  }
  int_type overflow(int_type next) override {
    if (next == traits_type::eof()) return traits_type::not_eof(next);
    text_ += traits_type::to_char_type(next);
    return sink_.sputc(text_.back());
  }
  int sync() override { return sink_.pubsync(); }

 private:
  std::streambuf& sink_;
  std::string text_;
};

}  // namespace sf95c::driver
