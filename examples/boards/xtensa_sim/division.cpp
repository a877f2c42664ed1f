// SPDX-License-Identifier: MIT
//
// The LX106 cannot divide, and its libgcc leaves these two to the ESP8266's ROM.
#include <stdint.h>

extern "C" uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
  uint32_t quotient = 0;
  for (int bit = 31; bit >= 0; --bit) {
    if (dividend >> bit < divisor) continue;
    dividend -= divisor << bit;
    quotient |= uint32_t{1} << bit;
  }
  return quotient;
}

extern "C" uint32_t __umodsi3(uint32_t dividend, uint32_t divisor) {
  return dividend - __udivsi3(dividend, divisor) * divisor;
}
