#include "sf95/source/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <optional>
#include <sstream>

#include "core/machine/bounded_read.h"
#include "sf95/error.h"
#include "sf95/source/preprocessor.h"

namespace sf95c::sf95 {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_include = 64;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool has_extension(const std::string& name, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, fs::path(name).extension().string()) > 0;
}

void require_text(const std::string& text, int file) {
  const ir::Location start{file, 1, 1};
  if (text.find('\0') != std::string::npos)
    fail(start, "this file has zero bytes, so it is UTF-16 or not text at all", "save it as UTF-8");
  if (text.find('\r') < text.size() - 1 && text.find('\n') == std::string::npos)
    fail(start, "the lines of this file end with CR alone", "save it with LF or CRLF line ends");
}

std::vector<Line> split(const std::string& text, int file) {
  std::vector<Line> lines;
  std::istringstream stream(text);
  for (std::string each; std::getline(stream, each);) {
    Line line{.file = file, .number = static_cast<int>(lines.size()) + 1};
    if (lines.empty() && each.starts_with(byte_order_mark)) line.shift = byte_order_mark.size();
    line.text = each.substr(0, each.find_last_not_of(blanks) + 1).substr(line.shift);
    lines.push_back(std::move(line));
  }
  return lines;
}

void note_what_is_made(Line& line, const std::string& original) {
  const std::string& text = line.text;
  line.first_made = static_cast<int>(std::ranges::mismatch(text, original).in1 - text.begin());
  const auto same_end = std::mismatch(text.rbegin(), text.rend() - line.first_made, original.rbegin(),
                                      original.rend() - line.first_made);
  line.end_made = static_cast<int>(text.rend() - same_end.first);
  line.shift = static_cast<int>(std::ssize(original) - std::ssize(text));
}

/// A .. must stay: after a symbolic link, it does not lead back.
std::string tidied(const fs::path& path) {
  return std::ranges::count(path, fs::path("..")) > 0 ? path : path.lexically_normal();
}

class Reader {
 public:
  Reader(std::vector<ir::SourceFile>& files, int file, const Options& options)
      : files_(files), options_(options), open_{file} {
    result_.is_fixed_form = options.form == SourceForm::by_extension
                                ? has_extension(files[file].name, {".f", ".F", ".for", ".FOR", ".ftn", ".FTN",
                                                                   ".fpp", ".FPP", ".f77"})
                                : options.form == SourceForm::fixed;
    result_.width = options.fixed_line_length;
  }

  Lines run() {
    const int file = open_.front();
    const ir::SourceFile source = files_[file];
    require_text(source.text, file);
    const bool preprocesses =
        options_.preprocesses ||
        has_extension(source.name, {".F", ".FOR", ".FTN", ".fpp", ".FPP", ".F90", ".F95", ".F03", ".F08"});
    if (preprocesses) {
      add_preprocessed(preprocess(source, options_, {file, 1, 1}));
    } else {
      for (Line& line : split(source.text, file)) add(std::move(line));
    }
    return std::move(result_);
  }

 private:
  [[noreturn]] static void fail_for_size(ir::Location place) {
    fail(place,
         fmt::format("with what it includes, this source is larger than {} MiB", most_source_bytes >> 20U),
         "split it into several files, and name them all on the command line");
  }

  std::optional<int> number_of(const std::string& name) const {
    const auto known = std::ranges::find(files_, name, &ir::SourceFile::name);
    return known != files_.end() ? std::optional(static_cast<int>(known - files_.begin())) : std::nullopt;
  }

  int add_file(ir::SourceFile file) {
    files_.push_back(std::move(file));
    return static_cast<int>(files_.size()) - 1;
  }

  int file_named(const std::string& name, ir::Location place) {
    if (const std::optional<int> known = number_of(name)) return *known;
    std::ifstream stream(name, std::ios::binary);
    std::optional<std::string> text = stream ? read_at_most(stream, most_source_bytes) : "";
    if (!stream.is_open() || stream.bad())
      fail(place, fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
    if (!text) fail_for_size(place);
    return add_file({name, std::move(*text)});
  }

  /// #line may name a file that is not there. That has no text, and gives only its name to messages.
  int file_marked(const std::string& name) {
    if (name == piped_source) return open_.front();
    if (const std::optional<int> known = number_of(name)) return *known;
    if (std::error_code error; fs::is_regular_file(name, error) && std::ifstream(name))
      return file_named(name, {open_.front(), 1, 1});
    return name.empty() || name.starts_with('<') ? open_.front() : add_file({name, ""});
  }

  /// A line such as `# 12 "a.h"` says where the next one is from.
  void add_preprocessed(const std::string& text) {
    std::map<int, std::vector<Line>> originals;
    int file = open_.front();
    int number = 1;
    for (Line& line : split(text, file)) {
      std::istringstream words(line.text);
      std::string name;
      if (int next = 0; words.get() == '#' && words >> next >> std::quoted(name)) {
        file = file_marked(name);
        number = next;
        continue;
      }
      line.file = file;
      line.number = number++;
      if (!originals.contains(file)) originals[file] = split(files_[file].text, file);
      if (line.number >= 1 && line.number <= std::ssize(originals[file]))
        note_what_is_made(line, originals[file][line.number - 1].text);
      add(std::move(line));
    }
  }

  bool is_open(int file) const {
    return std::ranges::any_of(open_, [&](int each) {
      std::error_code error;
      return each == file || fs::equivalent(files_[each].name, files_[file].name, error);
    });
  }

  void add(Line line) {
    if (line.text.empty()) return;
    const std::string name = result_.is_comment(line) ? "" : included_by(line.text);
    if (name.empty()) {
      result_.lines.push_back(std::move(line));
      return;
    }
    ir::Location place = line.place(line.text.find(name));
    place.length = static_cast<int>(name.size());
    const std::optional<fs::path> path = find(name, place);
    if (!path) return;
    const int file = file_named(tidied(*path), place);
    if (is_open(file)) fail(place, "this file would include itself");
    if (std::ssize(open_) > deepest_include)
      fail(place, fmt::format("INCLUDE lines are nested more than {} deep", deepest_include),
           "include the files side by side");
    included_bytes_ += files_[file].text.size();
    if (included_bytes_ > most_source_bytes) fail_for_size(place);
    require_text(files_[file].text, file);
    open_.push_back(file);
    for (Line& each : split(files_[file].text, file)) add(std::move(each));
    open_.pop_back();
  }

  /// Empty unless it is an INCLUDE line.
  std::string included_by(const std::string& text) const {
    const std::size_t open = text.find_first_of("'\"");
    if (open == std::string::npos) return "";
    std::string word;
    for (const unsigned char c : text.substr(0, open)) {
      if (blanks.find(static_cast<char>(c)) == std::string_view::npos)
        word += static_cast<char>(std::tolower(c));
    }
    const std::size_t close = text.find(text[open], open + 1);
    return word == "include" && close != std::string::npos ? text.substr(open + 1, close - open - 1) : "";
  }

  /// gfortran looks beside the main file and then in the -I folders; the includer's folder comes after those.
  /// Nothing for OpenMP's header, whose procedures are built in.
  std::optional<fs::path> find(const std::string& name, ir::Location place) const {
    std::vector<fs::path> folders = {fs::path(files_[open_.front()].name).parent_path()};
    folders.insert(folders.end(), options_.include_folders.begin(), options_.include_folders.end());
    folders.push_back(fs::path(files_[place.file].name).parent_path());
    for (const fs::path& folder : folders) {
      const std::optional<int> known = number_of(folder / name);  // those of the library are on no disk
      if (std::error_code error;
          (known && !files_[*known].text.empty()) || fs::is_regular_file(folder / name, error))
        return folder / name;
    }
    if (name == "omp_lib.h") return std::nullopt;
    fail(place, fmt::format("there is no file {} to read beside this one", name), "name its folder with -I");
  }

  std::vector<ir::SourceFile>& files_;
  const Options& options_;
  std::vector<int> open_;
  std::size_t included_bytes_ = 0;
  Lines result_;
};

}  // namespace

bool Lines::is_comment(const Line& line) const {
  const std::size_t start = line.text.find_first_not_of(blanks);
  if (start == std::string::npos) return true;
  if (!is_fixed_form) return line.text[start] == '!';
  return std::string_view("cC*dD").find(line.text[0]) != std::string_view::npos ||
         (line.text[start] == '!' && (start != mark_column || line.text.find('\t') < start)) ||
         (width != 0 && start >= static_cast<std::size_t>(width));
}

Lines read_lines(std::vector<ir::SourceFile>& files, int file, const Options& options) {
  return Reader(files, file, options).run();
}

}  // namespace sf95c::sf95
