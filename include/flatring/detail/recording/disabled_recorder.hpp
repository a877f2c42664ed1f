// SPDX-License-Identifier: MIT
//
// Stands in for the recorder when tracing is compiled out. All that is built on it folds away.
#pragma once

#include "recorder.hpp"

namespace flatring::detail {

template <class Config>
struct disabled_recorder {
  using config = Config;
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using start_time = uint32_t;
  struct scoped_lock {
    FLATRING_DETAIL_INLINE scoped_lock() noexcept {}  // NOLINT: keeps "unused variable" quiet
  };

  static constexpr tracer_state* state() noexcept { return nullptr; }
  static constexpr bool recording() noexcept { return false; }
  static constexpr uint32_t unattached_events() noexcept { return 0; }
  static constexpr uint32_t masked_categories() noexcept { return UINT32_MAX; }
  static constexpr uint64_t now() noexcept { return 0; }
  static constexpr uint64_t read_clock() noexcept { return 0; }
  static constexpr void keep_time() noexcept {}
  static constexpr uint32_t span_start() noexcept { return 0; }
  static constexpr bool append_short(uint32_t, uint32_t, uint32_t) noexcept { return true; }
  static constexpr status append(const void*) noexcept { return status::ok; }
  static constexpr status outcome(bool) noexcept { return status::ok; }
  static constexpr status refuse(status) noexcept { return status::ok; }
  static constexpr void attach(void*, uint32_t, uint64_t) noexcept {}
  static constexpr void detach() noexcept {}
  static constexpr void stop() noexcept {}
  static constexpr void resume() noexcept {}
  static constexpr void count(status) noexcept {}
  static constexpr void count_in(uint32_t&, status, uint32_t) noexcept {}
  static constexpr void put_state(const void*) noexcept {}
  static constexpr void publish_header() noexcept {}
  static constexpr void mask_categories(uint32_t) noexcept {}
};

template <class Config>
using recorder_for = typename choose<enabled, recorder<Config>, disabled_recorder<Config>>::type;

}  // namespace flatring::detail
