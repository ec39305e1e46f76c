// Any bytes, in either source form, give statements or messages that can be shown.

#include <cctype>
#include <cstdint>

#include "sf95/error.h"
#include "sf95/source/directives.h"
#include "sf95/source/prescanner.h"

using namespace sf95c;

namespace {

/// INCLUDE must not lead the fuzzer out of its own folder.
bool may_include_a_path(std::string_view text) {
  std::string letters;
  for (const unsigned char each : text) {
    if (std::isalpha(each) != 0) letters += static_cast<char>(std::tolower(each));
  }
  return text.find('/') != std::string_view::npos && letters.find("include") != std::string::npos;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  if (may_include_a_path(text)) return 0;
  for (const sf95::SourceForm form : {sf95::SourceForm::fixed, sf95::SourceForm::free}) {
    std::vector<ir::SourceFile> files = {{"input", text}};
    ir::Diagnostics diagnostics;
    sf95::attempt(diagnostics, [&] {
      const sf95::Lines lines = sf95::read_lines(files, 0, {.form = form});
      sf95::prescan(lines, diagnostics);
      sf95::read_directives(lines, diagnostics);
    });
    for (const ir::Diagnostic& each : diagnostics.sorted()) ir::render(each, files);
  }
  return 0;
}
