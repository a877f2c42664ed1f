// SPDX-License-Identifier: MIT
#include "formats/elf/elf.hpp"

#include <gelf.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr size_t longest_text = 4096;
constexpr size_t most_copies = 8;
// libelf may copy the notes that it reads, so a damaged file must not decide how much that is.
constexpr size_t most_note_parts = 64;
constexpr size_t most_note_bytes = size_t{64} << 10;

void require_intact(bool intact) {
  if (!intact) throw error("the ELF file is truncated or damaged; copy it again from the build");
}

// A section or a segment.
struct part {
  uint64_t address;
  byte_view bytes;
  bool has_notes;
};

// A function or a variable of the symbol table.
struct symbol {
  uint64_t address;
  uint64_t size;
  bool is_name;          // one of the macros made it
  std::string function;  // its mangled name; empty for a variable
};

class elf_file {
 public:
  explicit elf_file(byte_view bytes) : bytes_(bytes) {
    elf_version(EV_CURRENT);
    // libelf only reads an image in the host's own byte order.
    elf_.reset(elf_memory(const_cast<char*>(as_text(bytes).data()), bytes.size()));
    require_intact(elf_ != nullptr && gelf_getehdr(elf_.get(), &header_) != nullptr);
  }

  bool is_linked() const { return header_.e_type != ET_REL; }
  bool is_64_bit() const { return gelf_getclass(elf_.get()) == ELFCLASS64; }

  // The sections that hold notes, or bytes of the program.
  std::vector<part> sections() const {
    std::vector<part> parts;
    // libelf takes a file that ends before its section headers for one without sections.
    size_t count = 0;
    require_intact(elf_getshdrnum(elf_.get(), &count) == 0 && count >= header_.e_shnum);
    for (size_t index = 0; index < count; ++index) {
      GElf_Shdr section;
      require_intact(gelf_getshdr(elf_getscn(elf_.get(), index), &section) != nullptr);
      const bool has_notes = section.sh_type == SHT_NOTE;
      const bool in_memory = section.sh_type != SHT_NOBITS && (section.sh_flags & SHF_ALLOC) != 0;
      if ((!has_notes && !in_memory) || section.sh_size == 0) continue;
      parts.push_back({section.sh_addr, slice(section.sh_offset, section.sh_size), has_notes});
    }
    return parts;
  }

  std::vector<part> segments() const {
    std::vector<part> parts;
    for (int index = 0; index < header_.e_phnum; ++index) {
      GElf_Phdr segment;
      require_intact(gelf_getphdr(elf_.get(), index, &segment) != nullptr);
      const bool has_notes = segment.p_type == PT_NOTE;
      if ((!has_notes && segment.p_type != PT_LOAD) || segment.p_filesz == 0) continue;
      parts.push_back({segment.p_vaddr, slice(segment.p_offset, segment.p_filesz), has_notes});
    }
    return parts;
  }

  // By address. None in a stripped file.
  std::vector<symbol> symbols() const {
    std::vector<symbol> found;
    for (Elf_Scn* part = nullptr; (part = elf_nextscn(elf_.get(), part)) != nullptr;) {
      GElf_Shdr section;
      if (gelf_getshdr(part, &section) == nullptr || section.sh_type != SHT_SYMTAB) continue;
      Elf_Data* const table = elf_getdata(part, nullptr);
      GElf_Sym entry;
      for (int index = 0; gelf_getsym(table, index, &entry) != nullptr; ++index) {
        const int type = GELF_ST_TYPE(entry.st_info);
        if (entry.st_size == 0 || (type != STT_OBJECT && type != STT_FUNC)) continue;
        const char* const name = elf_strptr(elf_.get(), section.sh_link, entry.st_name);
        const std::string_view text(name, name != nullptr ? strnlen(name, longest_text) : 0);
        const bool is_function = type == STT_FUNC;
        // The low bit of an Arm function's address only says that it is Thumb code.
        const uint64_t thumb_bit = is_function && header_.e_machine == EM_ARM ? 1 : 0;
        found.push_back({entry.st_value & ~thumb_bit, entry.st_size,
                         text.find("flatring_text") != std::string_view::npos,
                         std::string(is_function ? text : "")});
      }
      break;
    }
    std::ranges::sort(found, {},
                      [](const symbol& item) { return std::pair(item.address, item.is_name); });
    return found;
  }

  // Empty where no part has one.
  byte_view build_id(const std::vector<part>& parts) const {
    size_t searched = 0;
    for (const auto& [address, bytes, has_notes] : parts) {
      if (!has_notes || ++searched > most_note_parts) continue;
      Elf_Data* notes = elf_getdata_rawchunk(elf_.get(), bytes.data() - bytes_.data(),
                                             std::min(bytes.size(), most_note_bytes), ELF_T_NHDR);
      GElf_Nhdr note;
      size_t name = 0;
      size_t content = 0;
      for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &content)) != 0;) {
        if (note.n_type == NT_GNU_BUILD_ID &&
            as_text(bytes.subspan(name, note.n_namesz)) == std::string_view("GNU\0", 4)) {
          return bytes.subspan(content, note.n_descsz);
        }
      }
    }
    return {};
  }

 private:
  byte_view slice(uint64_t offset, uint64_t size) const {
    require_intact(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return bytes_.subspan(offset, size);
  }

  byte_view bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
};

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

  // Without a symbol to say so, a name is what looks like the whole of a text.
  bool looks_like_name(uint64_t address) const {
    const auto is_text = [](std::string_view text) {
      return !text.empty() && std::ranges::none_of(text, [](uint8_t byte) {
        return byte < ' ' || byte == 0x7F || byte > 0xF4;
      });
    };
    const std::string_view text = text_at(address).value_or("");
    const std::string_view from_earlier = text_at(address - 4).value_or("");
    return is_text(text) && !(from_earlier.size() > text.size() && is_text(from_earlier));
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
  if (!as_text(file).starts_with(ELFMAG)) {
    throw error("it is no ELF file; give --elf the linker's output, not a .bin or .hex of it");
  }
  if (file.size() > EI_DATA && file[EI_DATA] != ELFDATA2LSB) {
    throw error("the ELF file is not little-endian; give --elf the firmware that made the trace");
  }
  const elf_file elf(file);
  if (!elf.is_linked()) {
    throw error("it is an object file, which has no addresses yet; give --elf the linked firmware");
  }
  // Segments also cover headers and padding, so they serve only where the sections were stripped.
  std::vector<part> parts = elf.sections();
  if (parts.empty()) parts = elf.segments();
  literal_source source;
  const byte_view id = elf.build_id(parts);
  source.build_id.assign(id.begin(), id.end());
  const auto memory = std::make_shared<const memory_map>(std::move(parts));
  const std::optional<uint64_t> anchor =
      elf.is_64_bit()
          ? memory->address_of({detail::literal_anchor, sizeof detail::literal_anchor}, file)
          : std::nullopt;
  source.text_at = [memory](uint64_t address) { return memory->text_at(address); };
  const auto symbols = std::make_shared<const std::vector<symbol>>(elf.symbols());
  source.function_at = [symbols](uint64_t address) -> std::string {
    const auto after = std::ranges::upper_bound(*symbols, address, {}, &symbol::address);
    if (after == symbols->begin()) return "";
    const symbol& home = *std::prev(after);
    if (address - home.address >= home.size) return "";
    // The demangler would take a short C name for that of a type.
    return home.function.starts_with("_Z") ? boost::core::demangle(home.function.c_str())
                                           : home.function;
  };
  source.begins_name = [memory, symbols](uint64_t address) {
    const auto after = std::ranges::upper_bound(*symbols, address, {}, &symbol::address);
    if (after != symbols->begin()) {
      const symbol& home = *std::prev(after);
      if (address == home.address && home.is_name) return true;
      if (address != home.address && address - home.address < home.size) return false;
    }
    return memory->looks_like_name(address);
  };
  source.anchor = [anchor] { return anchor; };
  return source;
}

}  // namespace flatring::host
