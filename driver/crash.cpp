#include "driver/crash.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "driver/failure.h"

namespace sf95c::driver {
namespace {

// A handler can be given nothing, and must allocate nothing.
std::string crash_text;
std::string lack_of_memory_text;
std::array<char, 1U << 16U> spare_stack;

[[noreturn]] void end_with(const std::string& text, Exit status) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  std::_Exit(static_cast<int>(status));
}

/// Memory can run out in a destructor, too.
[[noreturn]] void on_terminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    end_with(lack_of_memory_text, Exit::bad_input);
  } catch (...) {  // any other is a crash
  }
  end_with(crash_text, Exit::our_fault);
}

}  // namespace

void report_crashes(const std::vector<std::string>& arguments) {
  crash_text = internal_fault_text("it has crashed", arguments);
  lack_of_memory_text = lack_of_memory().what();
  std::set_terminate(on_terminate);

  const stack_t stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { end_with(crash_text, Exit::our_fault); };
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

}  // namespace sf95c::driver
