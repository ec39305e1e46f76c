#pragma once

#include <istream>
#include <mutex>
#include <string>

namespace sf95c::driver {

/// Standard input, read to its end when some point first asks, so that a program without READ never waits.
class SharedInput {
 public:
  explicit SharedInput(std::istream& source) : source_(source) {}

  const std::string& text() {
    std::call_once(once_, [&] { text_.assign(std::istreambuf_iterator<char>(source_), {}); });
    return text_;
  }

  class Reader : public std::streambuf {
   public:
    explicit Reader(SharedInput& shared) : shared_(shared) {}
    bool has_read() const { return eback() != nullptr; }

   protected:
    int_type underflow() override {
      if (!has_read()) {
        const std::size_t size = shared_.text().size();
        setg(shared_.text_.data(), shared_.text_.data(), shared_.text_.data() + size);
      }
      return gptr() < egptr() ? traits_type::to_int_type(*gptr()) : traits_type::eof();
    }

   private:
    SharedInput& shared_;
  };

 private:
  std::istream& source_;
  std::once_flag once_;
  std::string text_;
};

}  // namespace sf95c::driver
