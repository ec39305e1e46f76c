#pragma once

// What the parts of the writer share.

#include <set>
#include <string>
#include <vector>

#include "core/isa/program.h"

namespace sf95c::isa::text {

/// What the text calls the things of one kind. Their real names may be any bytes, and may repeat.
class Spellings {
 public:
  void add(const std::string& real_name);

  const std::string& operator[](std::size_t index) const { return spellings_.at(index); }

  /// The spelling, and the real name too if it differs.
  const std::string& declaration(std::size_t index) const { return declarations_.at(index); }

 private:
  std::vector<std::string> spellings_;
  std::vector<std::string> declarations_;
  std::set<std::string> taken_;
};

struct ProgramSpellings {
  Spellings files;
  Spellings tags;
  Spellings data;
  Spellings kernels;
  Spellings procedures;

  std::string place(Place place) const;
};

/// `items` with ", " between them.
std::string comma_list(const std::vector<std::string>& items);

/// `at` is the kernel's place with its keyword, or empty.
std::string graph_text(const KernelGraph& graph, const std::string& declaration, const std::string& at);
std::string microcode_text(const Microcode& microcode, const std::string& declaration, const std::string& at);

std::string procedure_text(const Program& program, int index, const ProgramSpellings& spellings);

}  // namespace sf95c::isa::text
