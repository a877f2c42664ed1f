// SPDX-License-Identifier: MIT
//
// Memory for one tracer. Declare it wherever you like: it has no constructor, so it can lie in
// .noinit, and a copy of it is a capture that the host tool reads.
#pragma once

#include "detail/recording/layout.hpp"

namespace flatring {

template <class Config>
struct FLATRING_DETAIL_SWITCHED storage {
  alignas(detail::enabled
              ? 16
              : 1) uint8_t bytes[detail::enabled ? detail::layout<Config>::total_bytes : 1];
};

// Enough for the config's rings at any alignment.
template <class Config>
inline constexpr size_t storage_bytes = sizeof(storage<Config>) + alignof(storage<Config>) - 1;

}  // namespace flatring
