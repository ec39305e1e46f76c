#include "core/isa/text/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/isa/text.h"
#include "core/isa/text/literal.h"
#include "core/isa/text/vocabulary.h"

namespace sf95c::isa {
namespace text {
namespace {

using Kind = Token::Kind;

constexpr std::int64_t data_alignment = 8;

/// Keeps a mistyped repeat count from exhausting memory.
constexpr std::int64_t largest_initial_bytes = std::int64_t{1} << 30;

class Reader {
 public:
  Reader(Scanner& scanner, const std::string& file_name)
      : scanner_(scanner), file_name_(file_name), declarations_(file_name) {}

  Program read_file() {
    read_version();
    Program whole = read();
    if (!scanner_.accept("counting")) return whole;
    scanner_.set_form("counting");
    scanner_.end_line();
    const Token start = scanner_.peek();
    whole.counting.push_back(Reader(scanner_, file_name_).read());
    if (!scanner_.at(Kind::end_of_file) || !whole.counting.front().kernels.empty())
      fail(start, "the counting program has kernels, or a counting program of its own", "remove them");
    return whole;
  }

 private:
  Program read() {
    while (!scanner_.at(Kind::end_of_file) && !scanner_.at("counting")) read_declaration();
    place_data();
    for (const KernelUse& use : strip_kernels_) {
      program().regions[use.region].strip_loops[use.number].kernels.push_back(
          declarations_.kernels.number_of(use.name));
    }
    for (const KernelUse& use : rate_kernels_)
      program().regions[use.region].step_rates[use.number].kernel = declarations_.kernels.number_of(use.name);
    for (std::size_t index = 0; index < heads_.size(); ++index) {
      read_procedure_body(heads_[index], program().procedures[index], declarations_);
    }
    for (const auto& [number, use] : declarations_.uncarried_tags) {
      fail(use, fmt::format("no instruction carries the tag {}", use.text),
           fmt::format("add 'tag {}' to the instruction that this one must wait for", use.text));
    }
    choose_main();
    return std::move(program());
  }

  struct KernelUse {
    std::size_t region = 0;
    std::size_t number = 0;  ///< Of a strip loop or a rate.
    Token name;
  };

  Program& program() { return declarations_.program; }

  void read_version() {
    if (!scanner_.accept("stream")) {
      fail(scanner_.peek(), "this is not a stream program",
           fmt::format("one starts with the line 'stream {}'", format_version));
    }
    scanner_.set_form("stream VERSION");

    // Nothing after the number is scanned until the version is known.
    const Token token = scanner_.peek();
    if (const int version = number_after("", token.text).value_or(0); version > format_version) {
      fail(token,
           fmt::format("this file is of version {}, and this sf95c reads up to version {}", version,
                       format_version),
           "use a later sf95c, or compile the source again with this one");
    }
    scanner_.integer("the version", 1, format_version);
    scanner_.end_line();
  }

  void read_declaration() {
    const Token keyword = scanner_.take();
    if (keyword.text == "kernel") {
      program().kernels.push_back(read_kernel(scanner_, keyword, declarations_));
    } else if (keyword.text == "procedure") {
      heads_.push_back(read_procedure_head(scanner_, keyword, declarations_));
    } else if (keyword.text == "region") {
      read_region(keyword);
    } else if (keyword.text == "loop") {
      read_loop(keyword);
    } else if (keyword.text == "data") {
      read_data();
    } else if (keyword.text == "source") {
      read_names("source NAME [named \"PATH\"]", declarations_.files, program().files);
    } else if (keyword.text == "tag") {
      read_names("tag NAME, ...", declarations_.tags, program().tags);
    } else if (keyword.text == "main") {
      scanner_.set_form("main PROCEDURE");
      if (main_) fail(keyword, "the main procedure has already been chosen", "remove one of the two lines");
      main_ = scanner_.name("the name of a procedure");
      scanner_.end_line();
    } else {
      fail(keyword, fmt::format("'{}' does not start a declaration", keyword.text),
           "use data, kernel, procedure, main, loop, region, source or tag; instructions stand inside a "
           "procedure");
    }
  }

  void read_names(std::string_view form, Names& names, std::vector<std::string>& real_names) {
    scanner_.set_form(form);
    do real_names.push_back(names.read_declaration(scanner_, real_names.size()));
    while (scanner_.accept(","));
    scanner_.end_line();
  }

  void read_data() {
    scanner_.set_form("data NAME [TYPE[COUNT]] [at ADDRESS] [= VALUE, ...]");
    const Token name = scanner_.peek();
    if (at_number(scanner_)) scanner_.fail_expecting("the name of the data item");
    Data data = {.name = declarations_.data.read_declaration(scanner_, program().data.size())};
    Type type = Type::i8;
    std::optional<std::int64_t> bytes;
    if (scanner_.at(Kind::name) && !scanner_.at("at")) {
      const Token token = scanner_.take();
      type = read_type(token, token.text);
      if (scanner_.accept("[")) {
        bytes = size_of(type) * scanner_.integer("the number of elements", 0, largest_size / size_of(type));
        scanner_.expect("]");
      }
    }
    if (scanner_.accept("at")) data.address = scanner_.integer("the address", first_address, largest_size);
    const bool has_values = scanner_.accept("=");
    for (bool more = has_values; more; more = scanner_.accept(",")) read_value(type, bytes, data.initial);
    scanner_.end_line();
    data.bytes = bytes.value_or(has_values ? std::ssize(data.initial) : size_of(type));
    program().data.push_back(std::move(data));
    data_names_.push_back(name);
  }

  void read_value(Type type, std::optional<std::int64_t> room, std::string& initial) {
    const Token start = scanner_.peek();
    std::int64_t repeat = 1;
    if (scanner_.second_is("*")) {
      repeat = scanner_.count("the repeat count", 1);
      scanner_.take();
    }
    std::string bytes;
    if (scanner_.at(Kind::string)) {
      bytes = scanner_.string("a value");
    } else {
      const Constant number = read_number(scanner_, type);
      bytes.assign(reinterpret_cast<const char*>(&number.bits), size_of(number.type));
    }
    const std::int64_t most = std::min(room.value_or(largest_initial_bytes), largest_initial_bytes);
    if (std::ssize(initial) + repeat * std::ssize(bytes) > most) {
      fail(start, fmt::format("the values take more than the {} bytes that there is room for", most),
           "give fewer values, or declare more elements");
    }
    while (repeat-- > 0) initial += bytes;
  }

  void place_data() {
    std::vector<Data>& data = program().data;
    std::multimap<Address, std::size_t> placed;
    for (std::size_t index = 0; index < data.size(); ++index) {
      if (data[index].address == 0) continue;
      declarations_.data_end = std::max(declarations_.data_end, data[index].address + data[index].bytes);
      if (data[index].bytes > 0) placed.emplace(data[index].address, index);
    }
    const Data* below = nullptr;
    for (const auto& [address, index] : placed) {
      if (below != nullptr && below->address + below->bytes > address) {
        fail(data_names_[index],
             fmt::format("{} overlaps {}, which takes the addresses {} to {}", data[index].name, below->name,
                         below->address, below->address + below->bytes - 1),
             "move one of them, or leave out 'at' to have an address assigned");
      }
      below = &data[index];
    }
    for (std::size_t index = 0; index < data.size(); ++index) {
      if (data[index].address == 0)
        data[index].address = declarations_.reserve(data[index].bytes, data_names_[index]);
    }
  }

  void read_loop(const Token& opening) {
    scanner_.set_form("loop NAME [at PLACE] [fused(PLACE, ...)] [inside(PLACE, ...)]");
    declarations_.loops.declare(scanner_.name("the name of the loop"),
                                static_cast<int>(program().loops.size()));
    SourceLoop loop = {.place = declarations_.read_at(scanner_, opening)};
    if (scanner_.accept("fused"))
      scanner_.parenthesised_list([&] { loop.fused.push_back(declarations_.read_place(scanner_)); });
    if (scanner_.accept("inside"))
      scanner_.parenthesised_list([&] { loop.inside.push_back(declarations_.read_place(scanner_)); });
    scanner_.end_line();
    program().loops.push_back(std::move(loop));
  }

  void read_region(const Token& opening) {
    scanner_.set_form(
        "region NAME [at PLACE] [to LINE] [predicted CYCLES [runs N] [plus CYCLES per CALLS of KERNEL]...]");
    declarations_.regions.declare(scanner_.name("the name of the region"),
                                  static_cast<int>(program().regions.size()));
    Region region = {.place = declarations_.read_at(scanner_, opening)};
    region.last_line = scanner_.accept("to") ? scanner_.count("the last line") : region.place.line;
    if (scanner_.accept("predicted")) region.predicted_cycles = read_size("the number of cycles");
    if (scanner_.accept("runs")) region.predicted_runs = read_size("the number of runs");
    while (scanner_.accept("plus")) {
      StepRate& rate = region.step_rates.emplace_back();
      rate.cycles = read_size("the number of cycles");
      scanner_.expect("per");
      rate.calls = scanner_.integer("the number of calls", 1, std::numeric_limits<std::int64_t>::max());
      scanner_.expect("of");
      rate_kernels_.push_back(
          {program().regions.size(), region.step_rates.size() - 1, scanner_.name("the name of a kernel")});
    }
    scanner_.end_line();
    while (!scanner_.accept_end(opening))
      region.strip_loops.push_back(read_strip_loop(region.strip_loops.size()));
    program().regions.push_back(std::move(region));
  }

  StripLoop read_strip_loop(std::size_t number) {
    scanner_.set_form(
        "strip [at PLACE] size N words N shape(N, ...) limited_by \"CAUSE\" kernels(NAME, ...) [of LOOP] "
        "[sacrifice \"WHAT\" lacks \"KEY\"]...");
    const Token opening = scanner_.peek();
    if (!scanner_.accept("strip")) scanner_.fail_expecting("'strip' or 'end'");
    StripLoop loop = {.place = declarations_.read_at(scanner_, opening)};
    scanner_.expect("size");
    loop.size = read_size("the size");
    scanner_.expect("words");
    loop.words = read_size("the number of words");
    scanner_.expect("shape");
    scanner_.parenthesised_list([&] { loop.shape.push_back(read_size("an extent")); });
    scanner_.expect("limited_by");
    loop.limited_by = scanner_.string("a cause in quotes");
    scanner_.expect("kernels");
    scanner_.parenthesised_list([&] {
      strip_kernels_.push_back({program().regions.size(), number, scanner_.name("the name of a kernel")});
    });
    if (scanner_.accept("of")) loop.source = declarations_.loops.read(scanner_);
    while (scanner_.accept("sacrifice")) {
      Sacrifice& sacrifice = loop.sacrifices.emplace_back();
      sacrifice.what = scanner_.string("what was given up, in quotes");
      scanner_.expect("lacks");
      sacrifice.lacks = scanner_.string("a key of the machine in quotes");
    }
    scanner_.end_line();
    return loop;
  }

  std::int64_t read_size(std::string_view what) {
    return scanner_.integer(what, 0, std::numeric_limits<std::int64_t>::max());
  }

  void choose_main() {
    const std::optional<int> main =
        main_ ? declarations_.procedures.number_of(*main_) : declarations_.procedures.find("main");
    if (!main) {
      fail(scanner_.peek(), "the program has no main procedure",
           "add 'procedure main', or choose another with the line 'main NAME'");
    }
    program().main = *main;
    if (program().procedures[*main].parameter_count > 0) {
      fail(heads_[*main].opening, "the main procedure has parameters", "remove them, since nothing calls it");
    }
  }

  Scanner& scanner_;
  const std::string& file_name_;
  Declarations declarations_;
  std::vector<Token> data_names_;
  std::vector<ProcedureHead> heads_;
  std::vector<KernelUse> strip_kernels_;
  std::vector<KernelUse> rate_kernels_;
  std::optional<Token> main_;
};

}  // namespace

Place Declarations::own_place(const Token& token) {
  if (!own_file_) {
    own_file_ = static_cast<int>(program.files.size());
    program.files.push_back(file_name_);
  }
  return {*own_file_, token.line};
}

Place Declarations::read_place(Scanner& scanner) const {
  if (scanner.accept("none")) return {};
  const int file = files.read(scanner);
  scanner.expect(":");
  return {file, scanner.count("the line")};
}

Place Declarations::read_at(Scanner& scanner, const Token& opening) {
  return scanner.accept("at") ? read_place(scanner) : own_place(opening);
}

Address Declarations::reserve(std::int64_t bytes, const Token& token) {
  if (data_end > largest_size) fail(token, "the data is larger than any memory", "make it smaller");
  const Address address = (data_end + data_alignment - 1) / data_alignment * data_alignment;
  data_end = address + bytes;
  return address;
}

}  // namespace text

Program from_text(std::string_view text, const std::string& file_name) {
  text::Scanner scanner(text);
  return text::Reader(scanner, file_name).read_file();
}

}  // namespace sf95c::isa
