// SPDX-License-Identifier: MIT
//
// Reads the clock and puts records into the event ring. Knows no event kinds.
//
// Context: members marked "locked" need the caller to hold the lock; the rest take it themselves.
#pragma once

#include "page_turner.hpp"

namespace flatring::detail {

template <class Config>
class recorder : public page_turner<Config> {
  using base = page_turner<Config>;
  using base::state_;
  using base::time_;

 public:
  using base::window;
  using typename base::paging;
  using typename base::port;
  using typename base::scoped_lock;
  using start_time = typename port::start_time;

  // A stamp is only the low word of the time, so the pages must state the whole time now and then.
  // With raw stamps, the hot path does not look at the time, and keep_time() does that once in each
  // half wrap. With any other counter, each reading that changes the high word does it.

  // Locked. The time in full.
  FLATRING_DETAIL_INLINE uint64_t read_clock() noexcept {
    // To read a wide counter takes too much code to repeat in a build for size.
    return for_size && port::counter_bits > 32 ? read_clock_by_call() : read_clock_in_line();
  }

  // Locked. With raw stamps, this may be up to half a wrap old.
  FLATRING_DETAIL_INLINE uint64_t last_reading() const noexcept { return time_.whole(); }

  // Locked. What tick() does.
  FLATRING_DETAIL_INLINE void keep_time() noexcept {
    const uint64_t time = read_clock();
    if (!base::recording()) return;
    if (port::raw_stamps && (time - state_->next.time) >> 31 != 0) mark_time();
    paging::watch_clock(*state_);
  }

  FLATRING_DETAIL_INLINE uint64_t now() noexcept {
    if constexpr (port::counter_bits == 64) {
      return read_wide_clock();
    } else {
      return lock_and_read_clock();
    }
  }

  FLATRING_DETAIL_INLINE start_time span_start() noexcept {
    if constexpr (port::raw_stamps) {
      return time_.read();
    } else if constexpr (port::counter_bits == 64) {
      return port::extend(0, Config::port::now());
    } else {
      return lock_and_read_clock();
    }
  }

  // Locked. The same.
  FLATRING_DETAIL_INLINE start_time start_now() noexcept {
    if constexpr (port::raw_stamps) {
      return time_.read();
    } else {
      return read_clock();
    }
  }

  // Locked. The stamp for a record that is stored under the same lock.
  FLATRING_DETAIL_INLINE uint32_t stamp() noexcept { return static_cast<uint32_t>(start_now()); }

  // Locked. The same without any call. False where the slow path must read the clock.
  FLATRING_DETAIL_INLINE bool try_stamp(uint32_t& low) noexcept {
    if constexpr (port::raw_stamps) {
      low = time_.read();
    } else {
      if (!time_.advance_low(time_.read())) return false;
      low = time_.low();
    }
    return true;
  }

  // Locked, after try_stamp(). False where a span that ends now may be too long for one slot.
  FLATRING_DETAIL_INLINE bool fits_one_slot(start_time began) const noexcept {
    return port::raw_stamps || high_word(began) == time_.high();
  }

  // Locked. Stores a record of one slot, which counts as an event.
  FLATRING_DETAIL_INLINE bool put_short(uint32_t first, uint32_t second, uint32_t third,
                                        uint32_t stamp) noexcept {
    write_window* into = window;
    slot* at = into->cursor;
    if (__builtin_expect(address_of(at) >= address_of(into->limit), 0)) {
      at = base::make_room(short_head, stamp);
      if (at == nullptr) return false;
      // make_room() has put the same reading in time_. Taking it from there spares the hot path
      // from saving `stamp` across the call.
      stamp = port::stamps_count_down ? ~time_.low() : time_.low();
      into = window;
    }
    fill(*into, at, first, second, third, stamp);
    return true;
  }

  // Locked. The same without the slow path, for a caller that is out of line and would have to
  // save registers for it. False, with nothing counted, where the caller must take the usual way.
  FLATRING_DETAIL_INLINE bool try_put_short(uint32_t first, uint32_t second, uint32_t third,
                                            uint32_t stamp) noexcept {
    write_window& into = *window;
    if (__builtin_expect(!into.has_room(1), 0)) return false;
    fill(into, into.cursor, first, second, third, stamp);
    return true;
  }

  // Locked. Writes one slot at the cursor of a window that has room for it.
  FLATRING_DETAIL_INLINE static void fill(write_window& into, slot* at, uint32_t first,
                                          uint32_t second, uint32_t third,
                                          uint32_t stamp) noexcept {
    at->words[0] = first;
    at->words[1] = second;
    at->words[2] = third;
    at->words[3] = stamp;
    base::commit(into, at, 1);
  }

  // The hot path: takes the lock, and stores a one-slot event that is stamped now.
  FLATRING_DETAIL_HOT bool append_short(uint32_t first, uint32_t second, uint32_t third) noexcept {
    const scoped_lock lock;
    if constexpr (!for_size) {
      return put_short(first, second, third, stamp());
    } else {
      // Out of line, this form has fewer registers to save.
      if constexpr (!port::raw_stamps) read_clock();
      write_window& into = *window;
      if (into.has_room(1)) {
        fill(into, into.cursor, first, second, third, fresh_stamp());
        return true;
      }
      return put_short_slowly(first, second, third);
    }
  }

  // Takes the lock, and returns store(at, stamp). `at` is the room for a record with this head, or
  // null once its refusal is counted. Interrupts get a turn between opening a page and filling it.
  template <class Store>
  FLATRING_DETAIL_INLINE auto with_room(uint32_t head, Store store) noexcept {
    const uint32_t slots = slots_of(head);
    for (;;) {
      const scoped_lock lock;
      const bool needs_time = port::raw_stamps || (head & head_stamped) != 0;
      const uint32_t time = needs_time || !window->has_room(slots) ? stamp() : 0;
      const bool fits = window->has_room(slots);
      slot* const at = fits ? window->cursor : base::make_room(head, time);
      // After a trigger the window never has room.
      if (fits || at == nullptr || Config::triggers) return store(at, time);
    }
  }

  // Stores a record that has a head, and stamps it if the head says so.
  FLATRING_DETAIL_OUTLINE status append(void* record) noexcept {
    const uint32_t head = load_word(record);
    return with_room(
        head, [&](slot * at, uint32_t time) __attribute__((always_inline)) {
          if (at == nullptr) return outcome(false);
          const uint32_t slots = slots_of(head);
          paging::add_surplus(*state_, slots - ((head & head_event) != 0 ? 1 : 0));
          if ((head & head_stamped) != 0) store_word(record, stamp_at, time);
          copy_slots(at, record, slots);
          base::commit(*window, at, slots);
          return status::ok;
        });
  }

  // Why the last record was refused, if it was.
  FLATRING_DETAIL_INLINE status outcome(bool stored) const noexcept {
    if (stored) return status::ok;
    if (state_ == nullptr) return status::not_attached;
    return state_->frozen != 0 ? status::frozen : status::ring_full;
  }

  // Counts a status, and returns it.
  FLATRING_DETAIL_OUTLINE status refuse(status reason) noexcept {
    const scoped_lock lock;
    base::count(reason, loses_event(reason) || state_ != nullptr ? 1 : 0);
    return reason;
  }

  // A bit for each category that is switched off at run time.
  uint32_t masked_categories() const noexcept { return masked_categories_; }
  void mask_categories(uint32_t mask) noexcept { masked_categories_ = mask; }

 private:
  static constexpr uint32_t short_head = make_head(record_kind{}, head_event, slot_bytes);

  // Locked. It reads a raw counter itself; any other must just have been read.
  FLATRING_DETAIL_INLINE uint32_t fresh_stamp() const noexcept {
    return port::raw_stamps ? static_cast<uint32_t>(time_.read()) : time_.low();
  }

  // Locked.
  FLATRING_DETAIL_OUTLINE bool put_short_slowly(uint32_t first, uint32_t second,
                                                uint32_t third) noexcept {
    const uint32_t time = fresh_stamp();
    slot* const at = base::make_room(short_head, time);
    if (at != nullptr) fill(*window, at, first, second, third, time);
    return at != nullptr;
  }

  FLATRING_DETAIL_HOT uint64_t lock_and_read_clock() noexcept {
    if constexpr (!port::raw_stamps) {
      const scoped_lock lock;
      if (__builtin_expect(time_.advance_low(time_.read()), 1)) return time_.whole();
    }
    return lock_and_read_clock_in_full();
  }

  FLATRING_DETAIL_OUTLINE uint64_t lock_and_read_clock_in_full() noexcept {
    const scoped_lock lock;
    return read_clock();
  }

  // Locked.
  FLATRING_DETAIL_INLINE uint64_t read_clock_in_line() noexcept {
    if constexpr (port::raw_stamps) {
      time_.advance(time_.read());
    } else if (__builtin_expect(!time_.advance_low(time_.read()), 0)) {
      mark_time();
    }
    return time_.whole();
  }
  FLATRING_DETAIL_OUTLINE uint64_t read_clock_by_call() noexcept { return read_clock_in_line(); }

  FLATRING_DETAIL_HOT static uint64_t read_wide_clock() noexcept {
    return port::extend(0, Config::port::now());
  }

  FLATRING_DETAIL_OUTLINE void mark_time() noexcept {
    if constexpr (!port::raw_stamps) time_.advance(time_.read());
    const time_record mark = {make_head(record_kind::time, 0, sizeof mark), 0, time_.whole()};
    base::put_state(&mark);
    if constexpr (port::raw_stamps) state_->next.time = mark.time;
  }

  uint32_t masked_categories_ = 0;
};

}  // namespace flatring::detail
