// SPDX-License-Identifier: MIT
#include "formats/etdump/inspector_values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <flatring/detail/etdump/inspector.hpp>

#include "model/elements.hpp"

namespace flatring::host {
namespace {

bool inspector_opens(dtype type) {
  return detail::etdump::inspector_opens_bits_of(type) &&
         detail::etdump::without_quantization(type) == type;
}

template <class Number>
void append(byte_buffer& bytes, Number number) {
  const auto stored = std::bit_cast<std::array<uint8_t, sizeof number>>(number);
  bytes.insert(bytes.end(), stored.begin(), stored.end());
}

// Calls visit(bytes) with each element of a tensor of a known dtype.
void for_each_element(const tensor& item, auto visit) {
  const size_t size = detail::element_bytes(item.type);
  for (size_t offset = 0; offset < item.data.size(); offset += size) {
    visit(byte_view(item.data).subspan(offset, size));
  }
}

template <class Number>
void convert(tensor& item, dtype type) {
  byte_buffer bytes;
  for_each_element(item, [&](byte_view element) {
    append(bytes, static_cast<Number>(stored_value(item.type, element)));
  });
  item.data = std::move(bytes);
  item.type = type;
}

// Keeps the numbers, but for a uint64 tensor that int64 cannot hold.
void change_dtype(tensor& item) {
  if (item.type == dtype::uint32) return convert<int64_t>(item, dtype::int64);
  if (item.type == dtype::uint64) {
    bool fits = true;
    for_each_element(item, [&](byte_view element) { fits = fits && load<int64_t>(element) >= 0; });
    if (!fits) return convert<double>(item, dtype::float64);
    item.type = dtype::int64;
    return;
  }
  item.type = detail::etdump::without_quantization(item.type);
  if (!inspector_opens(item.type)) convert<float>(item, dtype::float32);
}

void set_shape(tensor& item, std::vector<int64_t> sizes) {
  item.sizes = std::move(sizes);
  item.strides.resize(item.sizes.size());
  uint64_t stride = 1;
  for (size_t index = item.sizes.size(); index-- != 0;) {
    item.strides[index] = static_cast<int64_t>(stride);
    stride *= static_cast<uint64_t>(item.sizes[index]);
  }
}

tensor plain_tensor(dtype type, std::vector<int64_t> sizes, byte_buffer data) {
  tensor result;
  result.type = type;
  result.data = std::move(data);
  set_shape(result, std::move(sizes));
  return result;
}

bool is_row_major(const tensor& item) {
  return item.data.empty() || memory_order(item) == row_major_order(item);
}

bool needs_no_change(const tensor& item) {
  return has_elements(item) && inspector_opens(item.type) && is_row_major(item);
}

// Returns false where there are no bytes to show.
bool mend(tensor& item, value_changes& changes) {
  if (!has_elements(item)) {
    const bool has_raw_bytes = detail::element_bytes(item.type) == 0 && !item.data.empty();
    ++(has_raw_bytes ? changes.converted : changes.missing);
    if (!has_raw_bytes) item.data.clear();
    item = plain_tensor(dtype::uint8, {std::ssize(item.data)}, item.data);
    return has_raw_bytes;
  }
  if (!is_row_major(item)) {
    item.data = elements_in_order(item, row_major_order(item));
    set_shape(item, item.sizes);
    ++changes.reordered;
  }
  if (!inspector_opens(item.type)) {
    change_dtype(item);
    ++changes.converted;
  }
  return true;
}

bool holds_nan(const tensor& item) {
  bool found = false;
  if (item.type == dtype::float16 || item.type == dtype::float32 || item.type == dtype::float64) {
    for_each_element(item, [&](byte_view element) {
      found = found || std::isnan(stored_value(item.type, element));
    });
  }
  return found;
}

}  // namespace

std::optional<value_detail> mend_for_inspector(const value_detail& value, value_changes& changes) {
  const bool is_real = value.kind == value_kind::float32 || value.kind == value_kind::float64;
  const bool not_finite = is_real && !std::isfinite(value.real);
  if (!not_finite && std::ranges::all_of(value.tensors, needs_no_change)) return std::nullopt;
  value_detail mended = value;
  if (not_finite) {
    byte_buffer bytes;
    append(bytes, value.real);
    mended.kind = value_kind::tensor;
    mended.tensors = {plain_tensor(dtype::float64, {}, std::move(bytes))};
    ++changes.not_finite;
  }
  for (tensor& item : mended.tensors) {
    if (!mend(item, changes) && mended.kind == value_kind::tensor) mended.kind = value_kind::null;
  }
  if (mended.kind == value_kind::null) mended.tensors.clear();
  return mended;
}

void value_fingerprint::mix(uint64_t number) {
  hash_ = std::rotl((hash_ ^ number) * 0x9E3779B97F4A7C15, 29) + 1;
}

void value_fingerprint::add(const event& item, string_id delegate_name,
                            const value_detail& mended) {
  for (const int64_t number : std::initializer_list<int64_t>{
           item.chain, item.instruction, mended.delegate.number, delegate_name,
           static_cast<int64_t>(mended.kind), mended.output, mended.integer,
           std::bit_cast<int64_t>(mended.real), std::ssize(mended.tensors)}) {
    mix(static_cast<uint64_t>(number));
  }
  if (mended.output && mended.kind == value_kind::tensor_list) can_be_equal_ = false;
  for (const tensor& content : mended.tensors) {
    mix(static_cast<uint64_t>(content.type));
    for (const int64_t size : content.sizes) mix(static_cast<uint64_t>(size));
    mix(std::hash<std::string_view>()(as_text(content.data)));
    if (holds_nan(content)) can_be_equal_ = false;
  }
}

}  // namespace flatring::host
