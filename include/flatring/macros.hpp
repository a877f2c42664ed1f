// SPDX-License-Identifier: MIT
//
// The macros. They capture a literal name and a scope; all else is a function of the tracer.
#pragma once

#include "tracer.hpp"

namespace flatring::detail {

template <class Tracer, bool Delegate>
class scoped_span {
 public:
  template <class Id>
  FLATRING_DETAIL_INLINE scoped_span(Tracer& owner, bool on, const Id& id,
                                     int32_t instruction) noexcept
      : owner_(owner), on_(on) {
    if (!on) return;
    if constexpr (Delegate) {
      span_ = owner.begin_delegate(id, instruction);
    } else {
      span_ = owner.begin_span(id, instruction);
    }
  }
  FLATRING_DETAIL_INLINE ~scoped_span() {
    if (on_) static_cast<void>(Delegate ? owner_.end_delegate(span_) : owner_.end_span(span_));
  }
  scoped_span(const scoped_span&) = delete;
  scoped_span& operator=(const scoped_span&) = delete;

 private:
  Tracer& owner_;
  mutable typename Tracer::span span_{};  // without `mutable`, GCC keeps a const scope on the stack
  bool on_;
};

template <class Tracer>
class scoped_interrupt {
 public:
  FLATRING_DETAIL_INLINE scoped_interrupt(Tracer& owner, event_name name, uint16_t task) noexcept
      : owner_(owner),
        open_(begin_interrupt(tracer_access::recorder(owner),
                              resolve(tracer_access::recorder(owner), name), task)) {
    require_kind<Tracer::config::kinds, kinds::tasks>();
  }
  FLATRING_DETAIL_INLINE ~scoped_interrupt() {
    end_interrupt(tracer_access::recorder(owner_), open_);
  }
  scoped_interrupt(const scoped_interrupt&) = delete;
  scoped_interrupt& operator=(const scoped_interrupt&) = delete;

 private:
  Tracer& owner_;
  mutable open_handler<decltype(Tracer::span::start)> open_;
};

template <bool Delegate, class Tracer, class Id, class Instruction = int32_t>
FLATRING_DETAIL_INLINE scoped_span<Tracer, Delegate> span_scope(Tracer& owner, bool on,
                                                                const Id& id,
                                                                Instruction instruction) noexcept {
  return {owner, on, id, static_cast<int32_t>(instruction)};
}

}  // namespace flatring::detail

// A string literal as a name that is recorded by its address.
#define FLATRING_NAME(text)                                                      \
  ::flatring::detail::name_access::literal([]() __attribute__((always_inline)) { \
    alignas(4) static constexpr char flatring_text[] = "" text;                  \
    return static_cast<const char*>(flatring_text);                              \
  }())

// FLATRING_SPAN(trace, "name") or FLATRING_SPAN(trace, "name", instruction):
// a span from here to the end of the scope.
#define FLATRING_SPAN(trace, ...) FLATRING_DETAIL_SPAN(trace, true, __VA_ARGS__, -1, 0)

// The same, if any of the category bits is on.
#define FLATRING_SPAN_IN(trace, categories, ...) \
  FLATRING_DETAIL_SPAN(trace, (trace).enabled(categories), __VA_ARGS__, -1, 0)

// FLATRING_DELEGATE_SPAN(trace, id) or FLATRING_DELEGATE_SPAN(trace, id, instruction).
#define FLATRING_DELEGATE_SPAN(trace, ...) FLATRING_DETAIL_DELEGATE(trace, __VA_ARGS__, -1, 0)

// Put this first in an interrupt handler. It records a span for the handler, and gives all that the
// handler logs a task of its own.
#define FLATRING_INTERRUPT(trace, text, number)                        \
  const ::flatring::detail::scoped_interrupt FLATRING_DETAIL_VARIABLE( \
      trace, FLATRING_NAME(text), ::flatring::interrupt_task(number))

#define FLATRING_DETAIL_SPAN(trace, on, text, instruction, ...) \
  const auto FLATRING_DETAIL_VARIABLE =                         \
      ::flatring::detail::span_scope<false>(trace, on, FLATRING_NAME(text), instruction)
#define FLATRING_DETAIL_DELEGATE(trace, id, instruction, ...) \
  const auto FLATRING_DETAIL_VARIABLE =                       \
      ::flatring::detail::span_scope<true>(trace, true, ::flatring::delegate_id(id), instruction)

// A new name each time. A recent Clang's -Wpedantic objects to __COUNTER__ unless a system
// header has it.
#pragma GCC system_header
#define FLATRING_DETAIL_VARIABLE FLATRING_DETAIL_NUMBERED(__COUNTER__)
#define FLATRING_DETAIL_NUMBERED(number) FLATRING_DETAIL_JOIN(flatring_scope_, number)
#define FLATRING_DETAIL_JOIN(first, second) first##second
