// SPDX-License-Identifier: MIT
#include "formats/elf/elf.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr size_t longest_text = 4096;
constexpr size_t most_copies = 8;
constexpr size_t most_notes_a_part = 64;

// Where the file header describes a table of sections or segments, and where each entry has its
// fields. Offsets, addresses and sizes are words of the file's class.
struct table_layout {
  size_t table;
  size_t entry_size;  // the count follows it
  size_t type;
  size_t address;
  size_t offset;
  size_t size;
};

// For 32 bits, then 64.
constexpr table_layout section_tables[] = {{32, 46, 4, 12, 16, 20}, {40, 58, 4, 16, 24, 32}};
constexpr table_layout segment_tables[] = {{28, 42, 0, 8, 4, 16}, {32, 54, 0, 16, 8, 32}};

constexpr uint32_t section_note = 7;
constexpr uint32_t section_without_bytes = 8;
constexpr size_t section_flags = 8;
constexpr uint32_t section_is_in_memory = 2;
constexpr uint32_t segment_load = 1;
constexpr uint32_t segment_note = 4;
constexpr uint32_t note_build_id = 3;
constexpr uint16_t relocatable_file = 1;

byte_view slice(byte_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw error("the ELF file is truncated or damaged; copy it again from the build");
  }
  return bytes.subspan(offset, size);
}

template <class Number>
Number field(byte_view bytes, size_t offset) {
  return load<Number>(slice(bytes, offset, sizeof(Number)));
}

// A section or a segment.
struct part {
  uint64_t address;
  byte_view bytes;
  bool has_notes;
};

std::vector<part> read_parts(byte_view file, bool wide, bool sections) {
  const table_layout& layout = (sections ? section_tables : segment_tables)[wide ? 1 : 0];
  const auto word = [wide](byte_view bytes, size_t offset) -> uint64_t {
    return wide ? field<uint64_t>(bytes, offset) : field<uint32_t>(bytes, offset);
  };
  const size_t entry_size = field<uint16_t>(file, layout.entry_size);
  const size_t count = field<uint16_t>(file, layout.entry_size + 2);
  const byte_view table = slice(file, word(file, layout.table), count * entry_size);
  std::vector<part> parts;
  for (size_t index = 0; index < count; ++index) {
    const byte_view entry = table.subspan(index * entry_size, entry_size);
    const auto type = field<uint32_t>(entry, layout.type);
    const bool has_notes = type == (sections ? section_note : segment_note);
    const bool in_memory =
        sections ? type != section_without_bytes &&
                       (field<uint32_t>(entry, section_flags) & section_is_in_memory) != 0
                 : type == segment_load;
    const uint64_t size = word(entry, layout.size);
    if ((!has_notes && !in_memory) || size == 0) continue;
    parts.push_back(
        {word(entry, layout.address), slice(file, word(entry, layout.offset), size), has_notes});
  }
  return parts;
}

// A note is three words, then its name and its content, each padded to a word.
byte_view find_build_id(byte_view notes) {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (size_t index = 0; index < most_notes_a_part && notes.size() >= 12; ++index) {
    const auto name_size = load<uint32_t>(notes, 0);
    const auto content_size = load<uint32_t>(notes, 4);
    const uint64_t content = 12 + padded(name_size);
    if (content + content_size > notes.size()) break;
    if (load<uint32_t>(notes, 8) == note_build_id &&
        as_text(notes.subspan(12, name_size)) == std::string_view("GNU\0", 4)) {
      return notes.subspan(content, content_size);
    }
    notes = notes.subspan(std::min<uint64_t>(content + padded(content_size), notes.size()));
  }
  return {};
}

// The parts of the program that the file has bytes for.
class memory_map {
 public:
  explicit memory_map(std::vector<part> parts) : parts_(std::move(parts)) {
    std::erase_if(parts_, [](const part& item) { return item.has_notes; });
    if (parts_.empty()) {
      throw error("the ELF file holds no program; give --elf the firmware, not its debug file");
    }
    std::ranges::stable_sort(parts_, {}, &part::address);
  }

  std::optional<std::string_view> text_at(uint64_t address) const {
    const auto after = std::ranges::upper_bound(parts_, address, {}, &part::address);
    if (after == parts_.begin()) return std::nullopt;
    const part& home = *std::prev(after);
    if (address - home.address >= home.bytes.size()) return std::nullopt;
    const std::string_view text = as_text(home.bytes).substr(address - home.address, longest_text);
    const size_t end = text.find('\0');
    if (end == std::string_view::npos) return std::nullopt;
    return text.substr(0, end);
  }

  // Searches the file once, however many parts overlap.
  std::optional<uint64_t> address_of(std::string_view text, byte_view file) const {
    size_t offset = as_text(file).find(text);
    for (size_t copy = 0; copy < most_copies && offset != std::string_view::npos; ++copy) {
      for (const part& item : parts_) {
        const auto start = static_cast<size_t>(item.bytes.data() - file.data());
        if (offset >= start && offset - start < item.bytes.size())
          return item.address + (offset - start);
      }
      offset = as_text(file).find(text, offset + 1);  // that copy was debug information
    }
    return std::nullopt;
  }

 private:
  std::vector<part> parts_;  // by address
};

}  // namespace

literal_source literals_of(byte_view file) {
  if (!as_text(file).starts_with("\177ELF")) {
    throw error("it is no ELF file; give --elf the linker's output, not a .bin or .hex of it");
  }
  const bool wide = field<uint8_t>(file, 4) == 2;
  if (field<uint8_t>(file, 5) != 1) {
    throw error("the ELF file is not little-endian; give --elf the firmware that made the trace");
  }
  if (field<uint16_t>(file, 16) == relocatable_file) {
    throw error("it is an object file, which has no addresses yet; give --elf the linked firmware");
  }
  // Segments also cover headers and padding, so they serve only where the sections were stripped.
  std::vector<part> parts = read_parts(file, wide, true);
  if (parts.empty()) parts = read_parts(file, wide, false);
  literal_source source;
  for (const part& item : parts) {
    const byte_view id = item.has_notes ? find_build_id(item.bytes) : byte_view();
    if (source.build_id.empty()) source.build_id.assign(id.begin(), id.end());
  }
  const auto memory = std::make_shared<const memory_map>(std::move(parts));
  const std::optional<uint64_t> anchor =
      wide ? memory->address_of({detail::literal_anchor, sizeof detail::literal_anchor}, file)
           : std::nullopt;
  source.text_at = [memory](uint64_t address) { return memory->text_at(address); };
  source.anchor = [anchor] { return anchor; };
  return source;
}

}  // namespace flatring::host
