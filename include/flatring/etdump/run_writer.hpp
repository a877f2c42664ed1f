// SPDX-License-Identifier: MIT
//
// Closes runs, and names them so that the Inspector merges only those that it can merge.
#pragma once

#include "name_writer.hpp"

namespace flatring::detail::etdump {

// What a dump's tables leave out or change. Its supplement has all of it.
struct changes {
  uint32_t withheld_events;  // have no table, or would make the Inspector fail
  uint32_t null_values;      // stand as None, since it could not open them, or would misread them
  uint32_t renamed_runs;     // have a suffix, so that it does not merge them with others
};

// How far a pass has come. All zero at its start.
struct progress {
  page_header context;
  changes changed;
  uint32_t run_outputs;
  struct {
    bool began;  // its own record has been seen
    bool is_partial;
    bool has_values;
  } run;
  bool any_events;
  bool any_values;   // in an earlier run that kept its name
  bool any_outputs;  // in that run

  FLATRING_DETAIL_INLINE uint32_t next_event() const noexcept {
    return context.first_event + context.events;
  }
};

template <size_t NameSlots>
class run_writer : public name_writer<NameSlots> {
 protected:
  using name_writer<NameSlots>::name_writer;

  FLATRING_DETAIL_INLINE progress& now() noexcept { return now_; }
  FLATRING_DETAIL_INLINE const progress& now() const noexcept { return now_; }

  // To the Inspector, outputs are not rows.
  FLATRING_DETAIL_OUTLINE void close_run(bool needs_a_row) noexcept {
    table_writer& out = *this;
    if ((needs_a_row || now_.run.has_values) && out.run_events() == now_.run_outputs &&
        this->mends()) {
      out.empty_span();
      out.entry(supplement_tag::stand_in, nullptr, 0);
    }
    const bool has_events = out.run_events() != 0;
    if (has_events || now_.run.began || out.run_allocators() != 0) {
      now_.any_events |= has_events;
      out.end_run(now_.context.bundled_input);
      write_run_name(has_events && this->mends() ? suffix_length() : 0);
    }
    now_.run.began = now_.run.is_partial = now_.run.has_values = false;
    now_.run_outputs = 0;
  }

 private:
  static constexpr char longest_suffix[] = " (partial) #";

  // The Inspector merges runs of one name, and fails if their values or output counts differ.
  // Returns how much of the end of longest_suffix the run needs.
  FLATRING_DETAIL_INLINE size_t suffix_length() noexcept {
    if (now_.run.is_partial) return sizeof longest_suffix - 1;
    if (!now_.run.has_values) return now_.any_outputs ? 2 : 0;
    if (now_.any_values) return 2;
    now_.any_values = true;
    now_.any_outputs = now_.run_outputs != 0;
    return 0;
  }

  // The runs without values share the number 0, so that they still merge with each other.
  FLATRING_DETAIL_INLINE void write_run_name(size_t suffix) noexcept {
    table_writer& out = *this;
    uint32_t number = now_.context.run;
    const char* const text = number == 0 ? "Default" : this->view().text(now_.context.run_name);
    char* const end = out.draft<char[10]>() + 10;
    char* digits = end;
    if (suffix != 0) {
      ++now_.changed.renamed_runs;
      if (!now_.run.has_values && !now_.run.is_partial) number = 0;
      do {
        *--digits = static_cast<char>('0' + divide_by_ten(number));
      } while (number != 0);
    }
    const size_t length = this->shown_length(text);
    out.word(section::lists, length + suffix + static_cast<size_t>(end - digits));
    out.bytes(section::lists, text, length);
    out.bytes(section::lists, longest_suffix + (sizeof longest_suffix - 1 - suffix), suffix);
    out.bytes(section::lists, digits, static_cast<size_t>(end - digits));
    out.end_string(section::lists);
  }

  // Returns the remainder. Small cores would call a helper to divide.
  FLATRING_DETAIL_INLINE static uint32_t divide_by_ten(uint32_t& number) noexcept {
    uint32_t remainder = 0;
    for (unsigned bit = 0; bit != 32; ++bit) {
      remainder = remainder << 1 | number >> 31;
      number <<= 1;
      if (remainder < 10) continue;
      remainder -= 10;
      ++number;
    }
    return remainder;
  }

  progress now_;
};

}  // namespace flatring::detail::etdump
