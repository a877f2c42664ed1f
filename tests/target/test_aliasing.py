# SPDX-License-Identifier: MIT
"""The library's access to raw memory survives an optimiser that trusts the types of pointers."""

import subprocess

import pytest
from emulation import ROOT, call

# Each function is given one address twice. An optimiser that takes the two for different objects
# returns the value from before the second store.
PROGRAM = """
#include <flatring/detail/memory.hpp>
#include <stdio.h>
#include <stdlib.h>
using namespace flatring::detail;

__attribute__((noinline)) uint32_t load_after_store(const void* memory, uint16_t* half) {
  const uint32_t before = load_word(memory);
  *half = 7;
  return load_word(memory) - before;
}

__attribute__((noinline)) uint32_t read_after_store_word(void* memory, uint16_t* half) {
  *half = 1;
  store_word(memory, 0, 8);
  return *half;
}

int main() {
  void* volatile memory = calloc(1, 4);
  const uint32_t loaded = load_after_store(memory, static_cast<uint16_t*>(memory));
  printf("%u %u", loaded, read_after_store_word(memory, static_cast<uint16_t*>(memory)));
}
"""
FLAGS = ["-std=c++17", "-fstrict-aliasing", f"-I{ROOT / 'include'}"]


@pytest.mark.parametrize("level", ["-O2", "-Os"])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_words_and_other_types_see_each_others_stores(require, tmp_path, compiler, level):
    require(compiler)
    (tmp_path / "words.cpp").write_text(PROGRAM)
    call([compiler, *FLAGS, level, "words.cpp", "-o", "words"], tmp_path)
    assert call([tmp_path / "words"]) == "7 8"


def test_a_pointer_to_a_number_in_raw_memory_does_not_compile(require):
    require("g++")
    source = """
    #include <flatring/detail/memory.hpp>
    uint32_t first(void* memory) { return *flatring::detail::at_offset<uint32_t>(memory); }
    """
    command = ["g++", *FLAGS, "-fsyntax-only", "-xc++", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    assert result.returncode != 0
    assert "use load_word() or store_word()" in result.stderr
