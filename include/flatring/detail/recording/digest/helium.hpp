// SPDX-License-Identifier: MIT
//
// The few Helium instructions that digests use. <arm_mve.h> has them too, but not every bare
// toolchain has that header.
#pragma once

#include "../../memory.hpp"

#ifdef __ARM_FEATURE_MVE

namespace flatring::detail::helium {

using vector = uint32_t __attribute__((vector_size(16)));

// `memory` is word-aligned.
FLATRING_DETAIL_INLINE vector load(const void* memory) noexcept {
  vector result;
  __asm__("vldrw.u32 %q0, [%1]" : "=w"(result) : "r"(memory), "m"(*at_offset<slot>(memory)));
  return result;
}

FLATRING_DETAIL_INLINE vector each(uint32_t word) noexcept {
  vector result;
  __asm__("vdup.32 %q0, %1" : "=w"(result) : "r"(word));
  return result;
}

// Lane by lane.
#define FLATRING_DETAIL_LANES(name, instruction)                                    \
  FLATRING_DETAIL_INLINE vector name(vector first, vector second) noexcept {        \
    vector result;                                                                  \
    __asm__(instruction " %q0, %q1, %q2" : "=w"(result) : "w"(first), "w"(second)); \
    return result;                                                                  \
  }
FLATRING_DETAIL_LANES(bit_and, "vand")
FLATRING_DETAIL_LANES(bit_or, "vorr")
FLATRING_DETAIL_LANES(bit_xor, "veor")
FLATRING_DETAIL_LANES(subtract, "vsub.i32")
FLATRING_DETAIL_LANES(least_bytes, "vmin.u8")
FLATRING_DETAIL_LANES(greatest_bytes, "vmax.u8")
FLATRING_DETAIL_LANES(least, "vmin.u32")
FLATRING_DETAIL_LANES(greatest, "vmax.u32")
FLATRING_DETAIL_LANES(greatest_signed, "vmax.s32")
FLATRING_DETAIL_LANES(shift_left, "vshl.u32")  // a negative count shifts right
#undef FLATRING_DETAIL_LANES

// Across the lanes, into a number.
#define FLATRING_DETAIL_ACROSS(name, instruction)                             \
  FLATRING_DETAIL_INLINE void name(uint32_t& result, vector lanes) noexcept { \
    __asm__(instruction " %0, %q1" : "+Te"(result) : "w"(lanes));             \
  }
FLATRING_DETAIL_ACROSS(add_bytes_to, "vaddva.u8")
FLATRING_DETAIL_ACROSS(lower_to_least_byte, "vminv.u8")
FLATRING_DETAIL_ACROSS(raise_to_greatest_byte, "vmaxv.u8")
FLATRING_DETAIL_ACROSS(lower_to_least, "vminv.u32")
FLATRING_DETAIL_ACROSS(raise_to_greatest, "vmaxv.u32")
FLATRING_DETAIL_ACROSS(raise_to_greatest_signed, "vmaxv.s32")
#undef FLATRING_DETAIL_ACROSS

// Adds the lanes, as signed numbers, to a sum.
FLATRING_DETAIL_INLINE void add_signed_to(int64_t& sum, vector lanes) noexcept {
  __asm__("vaddlva.s32 %Q0, %R0, %q1" : "+r"(sum) : "w"(lanes));
}

template <int Bits>
FLATRING_DETAIL_INLINE vector shift_left(vector lanes) noexcept {
  vector result;
  __asm__("vshl.i32 %q0, %q1, %2" : "=w"(result) : "w"(lanes), "n"(Bits));
  return result;
}
template <int Bits>
FLATRING_DETAIL_INLINE vector shift_right(vector lanes) noexcept {
  vector result;
  __asm__("vshr.u32 %q0, %q1, %2" : "=w"(result) : "w"(lanes), "n"(Bits));
  return result;
}

// All ones in each negative lane.
FLATRING_DETAIL_INLINE vector signs(vector lanes) noexcept {
  vector result;
  __asm__("vshr.s32 %q0, %q1, #31" : "=w"(result) : "w"(lanes));
  return result;
}

}  // namespace flatring::detail::helium

#endif
