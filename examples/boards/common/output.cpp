// SPDX-License-Identifier: MIT
//
// The console and files, on every board.
#include "platform.hpp"

namespace board {

size_t platform::length(const char* text) {
  size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}

void print(const char* text) { platform::write(platform::console(), text, platform::length(text)); }

void print_number(uint32_t number) {
  char digits[11] = {};
  char* first = &digits[10];
  do {
    *--first = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  print(first);
}

file::file(const char* name) : handle_(platform::create(name)) {
  if (handle_ >= 0) return;
  print("cannot create ");
  print(name);
  print("\n");
  exit(1);
}

file::~file() { platform::close(handle_); }

void file::operator()(const void* data, size_t size) const {
  if (platform::write(handle_, data, size)) return;
  print("cannot write a file\n");
  exit(1);
}

}  // namespace board
