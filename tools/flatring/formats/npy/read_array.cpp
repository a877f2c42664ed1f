// SPDX-License-Identifier: MIT
//
// Reads one NumPy array file: versions 1 to 3, either byte order, C or Fortran order.
#include "formats/npy/read_folder.hpp"

#include <algorithm>
#include <charconv>

#include "formats/npy/numpy_types.hpp"
#include "model/elements.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_array_rank = 64;

[[noreturn]] void refuse(std::string_view cause) {
  throw error("{}; write it again with numpy.save()", cause);
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// The header is a Python dictionary. Returns it from that key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t found = header.find(key);
  if (found == std::string_view::npos) refuse(fmt::format("its header has no {}", key));
  return without_leading(header.substr(found + key.size()), "'\": ");
}

std::vector<int64_t> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) refuse("its shape is damaged");
  std::vector<int64_t> sizes;
  for (text = without_leading(text, "( "); !text.starts_with(')');) {
    int64_t size = -1;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), size).ptr;
    if (size < 0 || sizes.size() == max_array_rank) refuse("its shape is damaged");
    sizes.push_back(size);
    text = without_leading(text.substr(static_cast<size_t>(end - text.data())), "L, ");
  }
  return sizes;
}

dtype parse_dtype(std::string_view text) {
  const std::string_view code = without_leading(text.substr(0, text.find_first_of("'\"")), "<>|=");
  for (const dtype type : numpy_dtypes) {
    if (numpy_code(type) == code) return type;
  }
  throw error("its dtype \"{}\" is not a boolean, integer or float; convert it with astype()",
              code.substr(0, 20));
}

}  // namespace

tensor read_npy(byte_view bytes) {
  if (bytes.size() < 12 || !as_text(bytes).starts_with(npy_magic)) refuse("it is no .npy file");
  const uint8_t version = bytes[npy_magic.size()];
  if (version < 1 || version > 3) refuse(fmt::format("its version, {}, is not known", version));
  const size_t header_start = version == 1 ? 10 : 12;
  const size_t header_bytes = version == 1 ? load<uint16_t>(bytes, 8) : load<uint32_t>(bytes, 8);
  if (header_bytes > bytes.size() - header_start) refuse("it ends inside its header");
  const std::string_view header = as_text(bytes.subspan(header_start, header_bytes));
  const byte_view elements = bytes.subspan(header_start + header_bytes);

  tensor result;
  const std::string_view description = value_of(header, "descr");
  result.type = parse_dtype(description);
  result.sizes = parse_shape(value_of(header, "shape"));
  result.strides = dense_strides(result.sizes, value_of(header, "fortran_order").starts_with('T'));
  const size_t size = detail::element_bytes(result.type);
  const uint64_t count = count_elements(result);
  if (count > elements.size() / size) refuse("it is shorter than its shape needs");
  result.data.assign(elements.data(), elements.data() + count * size);
  if (description.starts_with('>')) {
    for (uint8_t* first = result.data.data(); first != result.data.data() + count * size;
         first += size) {
      std::reverse(first, first + size);
    }
  }
  return result;
}

}  // namespace flatring::host
