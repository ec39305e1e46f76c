#pragma once

// What all parts of Fortran I/O share: the items of a statement, and how it fails.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sf95c::sim::io {

enum class Category { integer, real, logical, character, complex };
enum class Direction { read, write };

std::string_view name_of(Category category);
std::string in_capitals(std::string_view text);

/// One scalar of an I/O list. The size of its storage is its kind, twice that, or its length.
struct Item {
  Category category = Category::integer;
  std::span<char> storage;

  int bytes() const { return static_cast<int>(storage.size()); }
  std::string_view text() const { return {storage.data(), storage.size()}; }
  std::uint64_t bits() const;
  std::int64_t integer() const;
  double real() const;
  Item part(int which) const { return {Category::real, storage.subspan(which * bytes() / 2, bytes() / 2)}; }

  void set_bits(std::uint64_t bits) const;
  void set_text(std::string_view text) const;  ///< Cuts, or pads with blanks.
};

/// The values of IOSTAT, which are gfortran's. The others are the system's numbers for its errors.
enum class Status {
  ok = 0,
  end_of_file = -1,
  end_of_record = -2,
  option_conflict = 5001,
  bad_option = 5002,
  missing_option = 5003,
  already_open = 5004,
  bad_unit = 5005,
  bad_format = 5006,
  bad_action = 5007,
  bad_value = 5010,
  overflow = 5011,
  long_record = 5015,
  short_record = 5016,
  corrupt_file = 5017,
};

struct IoError : std::runtime_error {
  IoError(Status code, const std::string& message) : runtime_error(message), status(code) {}
  Status status;
};

}  // namespace sf95c::sim::io
