// SPDX-License-Identifier: MIT
//
// The files that accompany a capture: ELF, NumPy arrays and ExecuTorch programs.
#include "formats/elf/elf.hpp"
#include "formats/npy/read_folder.hpp"
#include "harness.hpp"
#include "runtimes/executorch/pte_program.hpp"
#include "runtimes/models.hpp"

namespace flatring::host {
namespace {

void fuzz_elf(byte_view input) {
  const literal_source firmware = literals_of(input);
  for (const uint64_t base : {uint64_t{0}, firmware.anchor().value_or(UINT64_MAX - 512)}) {
    for (uint64_t offset = 0; offset < 1024; offset += 12) {
      expect(firmware.text_at(base + offset).value_or("").find('\0') == std::string_view::npos);
    }
  }
}

void fuzz_npy(byte_view input) {
  const tensor array = read_npy(input);
  uint64_t bytes = detail::element_bytes(array.type);
  for (const int64_t size : array.sizes) bytes *= static_cast<uint64_t>(size);
  expect(array.data.size() == bytes && array.strides.size() == array.sizes.size());
}

// Labels a run that has a span for each of the first method's instructions.
void fuzz_pte(byte_view input) {
  constexpr const char* span_names[] = {"",          "OPERATOR_CALL", "DELEGATE_CALL",
                                        "MOVE_CALL", "JF_CALL",       "FREE_CALL"};
  const std::vector<pte_method> methods = read_pte_methods(input);
  if (methods.empty()) return;
  trace source;
  source.runs.emplace_back().name = source.strings.intern("Execute");
  for (int32_t index = 0; index < 64; ++index) {
    const std::optional<pte_instruction> found = methods.front().instruction(0, index);
    if (!found) break;
    event& span = source.events.emplace_back();
    span.name = source.strings.intern(span_names[static_cast<size_t>(found->action)]);
    span.instruction = index;
    span.chain = 0;
  }
  label_traces({&source, 1}, {open_pte("model", input)});
}

}  // namespace

void fuzz(byte_view input) {
  if (as_text(input).starts_with("\177ELF")) return fuzz_elf(input);
  if (as_text(input).starts_with("\223NUMPY")) return fuzz_npy(input);
  fuzz_pte(input);
}

}  // namespace flatring::host
