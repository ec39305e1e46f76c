#include <iostream>

#include "driver/cli/command.h"
#include "driver/crash.h"

#ifdef SF95C_USES_MIMALLOC
#include <mimalloc.h>

// mimalloc's own `new` aborts when memory runs out, and users are owed a message.
void* operator new(std::size_t bytes) {
  void* start = mi_malloc(bytes);
  if (start == nullptr) throw std::bad_alloc();
  return start;
}

void* operator new[](std::size_t bytes) {
  return operator new(bytes);
}

void operator delete(void* start) noexcept {
  mi_free(start);
}

void operator delete[](void* start) noexcept {
  mi_free(start);
}

void operator delete(void* start, std::size_t /*bytes*/) noexcept {
  mi_free(start);
}

void operator delete[](void* start, std::size_t /*bytes*/) noexcept {
  mi_free(start);
}
#endif

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  sf95c::driver::report_crashes(arguments);
  return sf95c::driver::run_command(arguments, {std::cin, std::cout, std::cerr});
}
