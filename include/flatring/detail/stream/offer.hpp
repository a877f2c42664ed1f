// SPDX-License-Identifier: MIT
//
// Hands bytes to a sink that does not wait, whether it takes what fits or all or nothing.
#pragma once

#include "../memory.hpp"

namespace flatring::detail {

// Returns how many of the bytes the sink took.
template <class Sink>
FLATRING_DETAIL_INLINE size_t call_sink(Sink& sink, const uint8_t* data, size_t size) noexcept {
  using result = decltype(sink(data, size));
  if constexpr (is_same<result, void>) {
    sink(data, size);
    return size;
  } else if constexpr (is_same<result, bool>) {
    return sink(data, size) ? size : 0;
  } else {
    static_assert(!__is_enum(result),
                  "flatring: make the sink return how many bytes it took, not a driver's status");
    const result taken = sink(data, size);
    return taken > 0 ? static_cast<size_t>(taken) : 0;
  }
}

// A sink that takes all or nothing refuses for ever what is larger than its buffer. So a refused
// offer is halved, down to a size that the sink has taken before. A sink with room for whole
// frames goes on getting whole frames, which matters where others write to the same link.
class offers {
 public:
  // Returns how many of the bytes the sink took. `size` is from 1 to 65535.
  template <class Sink>
  FLATRING_DETAIL_INLINE size_t make(Sink& sink, const uint8_t* data, size_t size) noexcept {
    size_t taken = 0;
    while ((taken = call_sink(sink, data, size)) == 0 && size > most_taken_ && size != 1) size /= 2;
    if (taken != 0) {
      refusals_ = 0;
      if (taken > most_taken_) most_taken_ = static_cast<uint16_t>(smaller(taken, size));
    } else if (++refusals_ == 0) {
      most_taken_ = 0;  // after 65,536 refusals in a row, the link may have come back smaller
    }
    return taken;
  }

 private:
  uint16_t most_taken_ = 0;
  uint16_t refusals_ = 0;
};

}  // namespace flatring::detail
