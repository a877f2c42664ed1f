// SPDX-License-Identifier: MIT
//
// What the names in a device's records stand for: its catalog, the literals that it sent, and the
// firmware's ELF file. Fill this before reading any page.
#pragma once

#include <cstdint>
#include <flatring/format/catalog.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "support/bytes.hpp"

namespace flatring::host {

// The firmware's constants, as its ELF file has them.
struct literal_source {
  std::function<std::optional<std::string_view>(uint64_t address)> text_at;
  // The address of detail::literal_anchor, which 64-bit firmware counts from.
  std::function<std::optional<uint64_t>()> anchor;
  byte_buffer build_id;
  // False where no name begins at the address. It tells a wrong file where no build id does.
  std::function<bool(uint64_t address)> begins_name = [](uint64_t) { return true; };
  // The name of the function that an address lies in, or an empty one.
  std::function<std::string(uint64_t address)> function_at = [](uint64_t) { return ""; };
};

class record_names {
 public:
  // Whole entries, which begin `offset` bytes into the catalog. Repeats are harmless.
  void add_catalog(byte_view entries, uint32_t offset = 0);

  void add_literal(detail::name_ref name, std::string_view text) { texts_[name] = text; }

  // Takes in what another piece of the same boot knows.
  void add_all(const record_names& other);

  // False where the two give one name or description in two ways, as no one tracer does.
  bool agrees_with(const record_names& other) const;

  const std::string* find(detail::name_ref name) const {
    const auto found = texts_.find(name);
    return found == texts_.end() ? nullptr : &found->second;
  }

  // By their place in the catalog.
  const std::map<uint32_t, detail::description>& descriptions() const { return descriptions_; }

 private:
  std::unordered_map<detail::name_ref, std::string> texts_;
  std::map<uint32_t, detail::description> descriptions_;
};

}  // namespace flatring::host
