// SPDX-License-Identifier: MIT
//
// Where encoded bytes go: a reference to the caller's function or lambda.
#pragma once

#include "../memory.hpp"

namespace flatring::detail::flatbuffer {

// Wraps anything callable as (const uint8_t* bytes, size_t size). It takes all of the bytes before
// it returns, and returns void, or a bool that is false on failure. Valid while the callable lives.
class sink {
 public:
  template <class Callable>
  static sink of(Callable& callable) noexcept {
    return {reinterpret_cast<uintptr_t>(&callable), call<Callable>};
  }

  bool operator()(const uint8_t* bytes, size_t size) const { return call_(target_, bytes, size); }

 private:
  using caller = bool (*)(uintptr_t, const uint8_t*, size_t);

  sink(uintptr_t target, caller thunk) noexcept : target_(target), call_(thunk) {}

  template <class Callable>
  static bool call(uintptr_t target, const uint8_t* bytes, size_t size) {
    Callable& callable = *reinterpret_cast<Callable*>(target);  // NOLINT(performance-no-int-to-ptr)
    using result = decltype(callable(bytes, size));
    static_assert(is_same<result, void> || is_same<result, bool>,
                  "flatring: make the sink return void, or a bool that is true on success; wrap a "
                  "driver's function in a lambda");
    if constexpr (is_same<result, bool>) {
      return callable(bytes, size);
    } else {
      callable(bytes, size);
      return true;
    }
  }

  uintptr_t target_;  // the address of an object or of a function
  caller call_;
};

}  // namespace flatring::detail::flatbuffer
