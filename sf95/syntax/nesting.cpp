#include "sf95/syntax/nesting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "sf95/error.h"

namespace sf95c::sf95::syntax {
namespace {

/// Every pass recurses once for each level, on a stack of a few megabytes.
constexpr std::size_t deepest_constructs = 200;

std::string upper(std::string word) {
  for (char& c : word) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return word;
}

/// What follows END for this statement.
std::string word_of(const Stmt& stmt) {
  if (const auto* heading = stmt.as<Heading>()) return heading->word;
  if (const auto* choice = stmt.as<Choice>()) return choice->word;
  return stmt.as<Do>() != nullptr ? "do" : stmt.as<Scope>() != nullptr ? "block" : "forall";
}

class Nesting {
 public:
  Block run(Block statements) {
    for (Stmt& stmt : statements) place(std::move(stmt));
    if (!open_.empty()) {
      const Stmt& last = open_.back().stmt;
      fail(last.location, fmt::format("this {} has no end", upper(word_of(last))), closing_advice(last));
    }
    return std::move(units_);
  }

 private:
  struct Open {
    Stmt stmt;
    std::set<int> labels;  ///< Of a unit, like the rest.
    bool is_executing = false;
    bool contains = false;
  };

  static std::string closing_advice(const Stmt& stmt) {
    const auto* loop = stmt.as<Do>();
    const std::string end = loop != nullptr && loop->last_label != 0
                                ? fmt::format("a statement with the label {}", loop->last_label)
                                : "END " + upper(word_of(stmt));
    return fmt::format("the {} at line {} needs {}", upper(word_of(stmt)), stmt.location.line, end);
  }

  Open& unit() {
    return *std::find_if(open_.rbegin(), open_.rend(),
                         [](const Open& each) { return each.stmt.as<Heading>(); });
  }

  void place(Stmt stmt) {
    const auto* heading = stmt.as<Heading>();
    if (heading != nullptr && heading->is_unit()) {
      open_unit(std::move(stmt));
      return;
    }
    if (open_.empty()) open({.what = Heading{.word = "program"}, .location = stmt.location});
    const int label = stmt.label;
    if (label != 0 && !unit().labels.insert(label).second) {
      fail(stmt.location, fmt::format("the label {} is used twice", label));
    }
    if (stmt.as<End>() != nullptr) {
      end(stmt);
    } else if (stmt.as<Branch>() != nullptr) {
      add_branch(std::move(stmt));
    } else {
      check_order(stmt);
      if (stmt.as<Contains>() != nullptr) {
        unit().contains = true;
      } else if (stmt.is_open) {
        open(std::move(stmt));
      } else {
        append(std::move(stmt));
      }
    }
    close_labelled_loops(label);
  }

  void open(Stmt stmt) {
    if (open_.size() >= deepest_constructs) {
      fail(stmt.location, fmt::format("constructs are nested more than {} deep", deepest_constructs),
           "move the inner ones into a procedure");
    }
    open_.push_back({std::move(stmt)});
  }

  void open_unit(Stmt stmt) {
    const std::string word = word_of(stmt);
    const bool is_procedure = word == "function" || word == "subroutine";
    if (!open_.empty() &&
        !(is_procedure && (open_.back().contains || word_of(open_.back().stmt) == "interface"))) {
      fail(stmt.location, fmt::format("a {} cannot start here", upper(word)),
           closing_advice(open_.back().stmt) +
               (is_procedure && &unit() == &open_.back() ? ", or CONTAINS" : ""));
    }
    open(std::move(stmt));
  }

  void check_order(const Stmt& stmt) {
    Open& owner = unit();
    const auto* declaration = stmt.as<Declaration>();
    if (word_of(owner.stmt) == "type") {
      if (stmt.as<Contains>() != nullptr) unsupported(stmt.location, "type-bound procedures");
      if (declaration == nullptr)
        fail(stmt.location, "only a component can stand here", closing_advice(owner.stmt));
      return;
    }
    if (word_of(owner.stmt) == "interface" && declaration != nullptr && declaration->has("procedure")) return;
    if (owner.contains || word_of(owner.stmt) == "interface") {
      fail(stmt.location, "only a function or a subroutine can stand here", closing_advice(owner.stmt));
    }
    if (stmt.as<Contains>() != nullptr) {
      if (&owner != &open_.back())
        fail(stmt.location, "CONTAINS comes too soon", closing_advice(open_.back().stmt));
    } else if (is_specification(stmt)) {
      if (open_.back().stmt.as<Scope>() != nullptr
              ? !std::ranges::all_of(open_.back().stmt.body, is_specification)
              : owner.is_executing) {
        fail(stmt.location, "this declaration comes after an executable statement", "move it up");
      }
    } else if (is_executable(stmt)) {
      if (word_of(owner.stmt) == "blockdata")
        fail(stmt.location, "BLOCK DATA cannot have executable statements");
      if (word_of(owner.stmt) == "module") {
        fail(stmt.location, "a module cannot have executable statements",
             "put them in a procedure, after CONTAINS");
      }
      owner.is_executing = owner.is_executing || !may_define_a_function(stmt);
    }
  }

  void append(Stmt stmt) {
    if (open_.empty()) {
      units_.push_back(std::move(stmt));
      return;
    }
    Stmt& parent = open_.back().stmt;
    if (parent.as<Choice>() == nullptr) {
      parent.body.push_back(std::move(stmt));
    } else if (parent.body.empty()) {
      fail(stmt.location, "a CASE must come first in SELECT CASE");
    } else {
      parent.body.back().body.push_back(std::move(stmt));
    }
  }

  void add_branch(Stmt stmt) {
    Stmt& parent = open_.back().stmt;
    const Branch& branch = *stmt.as<Branch>();
    if (word_of(parent) != branch.word) {
      fail(stmt.location, fmt::format("this branch is in no {} construct", upper(branch.word)),
           parent.as<Heading>() != nullptr ? "" : closing_advice(parent));
    }
    check_name(stmt, parent.construct_name);
    for (const Stmt& earlier : parent.body) {
      if (earlier.as<Branch>()->tests.empty() && (branch.word != "select" || branch.tests.empty())) {
        fail(stmt.location, "this branch can never be taken",
             fmt::format("the one at line {} takes all that is left", earlier.location.line));
      }
    }
    parent.body.push_back(std::move(stmt));
  }

  static void check_name(const Stmt& stmt, const std::string& name) {
    if (stmt.construct_name.empty() || stmt.construct_name == name) return;
    fail(stmt.location, fmt::format("this is not part of '{}'", stmt.construct_name),
         name.empty() ? "what is open here has no name" : fmt::format("what is open here is '{}'", name));
  }

  void close() {
    Stmt stmt = std::move(open_.back().stmt);
    open_.pop_back();
    append(std::move(stmt));
  }

  /// A label on END is kept as a CONTINUE: after a choice, and at the end of any other body.
  void end(const Stmt& stmt) {
    const Stmt& ended = open_.back().stmt;
    const auto* heading = ended.as<Heading>();
    const auto* loop = ended.as<Do>();
    const std::string& word = stmt.as<End>()->word;
    if ((word.empty() ? heading == nullptr || !heading->is_unit() : word != word_of(ended)) ||
        (loop != nullptr && loop->last_label != 0 && loop->last_label != stmt.label)) {
      fail(stmt.location, "this END does not fit what is open", closing_advice(ended));
    }
    check_name(stmt, heading != nullptr ? heading->name.text : ended.construct_name);
    const bool label_follows = ended.as<Choice>() != nullptr || ended.as<Forall>() != nullptr;
    if (label_follows) close();
    if (stmt.label != 0) append({.location = stmt.location, .label = stmt.label});
    if (!label_follows) close();
  }

  /// Each loop that shares a label gets its own copy, so that a jump to it goes on with the loop that it is
  /// in.
  void close_labelled_loops(int label) {
    for (bool is_first = true; label != 0 && !open_.empty(); is_first = false) {
      const Stmt& last = open_.back().stmt;
      if (last.as<Do>() == nullptr || last.as<Do>()->last_label != label) return;
      if (!is_first) append({.location = last.location, .label = label});
      close();
    }
  }

  std::vector<Open> open_;
  Block units_;
};

}  // namespace

Block nest(Block statements) {
  return Nesting().run(std::move(statements));
}

}  // namespace sf95c::sf95::syntax
