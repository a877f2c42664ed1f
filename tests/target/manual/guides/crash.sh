# shellcheck shell=bash
# SPDX-License-Identifier: MIT
#
# The reader's board is that of first-trace.md, with a console and a vector for HardFault.

first_trace_block() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//d;p}" "$FLATRING/docs/guides/first-trace.md"
}
first_trace_block "ld board.ld" >board.ld
{
  echo 'extern "C" void HardFault_Handler();'
  first_trace_block "cpp board.cpp" |
    sed 's/(reset)}/(reset), nullptr, reinterpret_cast<void*>(HardFault_Handler)}/'
  cat <<'END'
void print_line(const char* line) {
  uart_write(reinterpret_cast<const uint8_t*>(line), __builtin_strlen(line));
  uart_write(reinterpret_cast<const uint8_t*>("\r\n"), 2);
}
void restart() {
  for (;;) reg(0xE000ED0C) = 0x05FA0004;
}
END
} >board.cpp

build_and_run() {
  arm-none-eabi-g++ -std=c++17 -mcpu=cortex-m4 -Os -fno-exceptions -nostartfiles \
    -I"$FLATRING/include" -T board.ld "$1" board.cpp -o firmware.elf
  qemu-system-arm -M mps2-an386 -icount shift=5 -display none -no-reboot -monitor none \
    -serial stdio -kernel firmware.elf
}
