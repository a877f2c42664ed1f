// SPDX-License-Identifier: MIT
//
// Makes views of ExecuTorch's tensors, and copies their bytes to a debug buffer or a data sink.
#pragma once

#include <executorch/devtools/etdump/data_sinks/data_sink_base.h>
#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include "../../../tracer.hpp"

#ifdef USE_ATEN_LIB
#error "flatring: the ExecuTorch adapter needs the portable tensor type; build without ATen mode"
#endif

namespace flatring::detail {

// Row-major strides are left out: the record is smaller, and they come back the same.
inline tensor_view view_of(const ::executorch::aten::Tensor& tensor) noexcept {
  tensor_view view(tensor.const_data_ptr(), static_cast<dtype>(tensor.scalar_type()),
                   tensor.sizes().size(), tensor.sizes().data());
  if (element_bytes(view.type) == 0) {
    view.element_bytes = static_cast<uint8_t>(tensor.element_size());
  }
  const int32_t* const strides = tensor.strides().data();
  uint32_t step = 1;
  for (size_t axis = view.rank; strides != nullptr && axis-- != 0;) {
    if (static_cast<uint32_t>(strides[axis]) != step || view.sizes[axis] == 0) {
      view.strides = strides;
    }
    step *= static_cast<uint32_t>(view.sizes[axis]);
  }
  return view;
}

struct tensor_views {
  tensor_view operator[](size_t index) const noexcept { return view_of(tensors[index]); }

  const ::executorch::aten::Tensor* tensors;
};

// Lays tensors out as ETDumpGen does, each at an address that is a multiple of 64, with no need to
// link its library. One that does not fit changes nothing.
class debug_buffer_sink final : public ::executorch::etdump::DataSinkBase {
 public:
  void assign(uint8_t* bytes, size_t size) noexcept {
    bytes_ = bytes;
    size_ = size;
    rewind();
  }
  void rewind() noexcept { used_ = 0; }

  ::executorch::runtime::Result<size_t> write(const void* data, size_t size) noexcept override {
    constexpr size_t alignment = 64;
    const size_t offset = used_ + (0 - address_of(bytes_ + used_)) % alignment;
    if (offset > size_ || size > size_ - offset) {
      return ::executorch::runtime::Error::OutOfResources;
    }
    __builtin_memset(bytes_ + used_, 0, offset - used_);
    __builtin_memcpy(bytes_ + offset, data, size);
    used_ = offset + size;
    return offset;
  }

  size_t get_used_bytes() const noexcept override { return used_; }

 private:
  uint8_t* bytes_ = nullptr;
  size_t size_ = 0;
  size_t used_ = 0;
};

// Sends elements to the data sink at once, if there is one, and otherwise to the tensor ring.
template <class Recorder>
class sink_store {
 public:
  sink_store(Recorder& recorder, ::executorch::etdump::DataSinkBase* sink) noexcept
      : recorder_(recorder), ring_(recorder), sink_(sink) {}

  status store(const tensor_view& view, uint32_t element_size, bool dense,
               tensor_descriptor& descriptor) noexcept {
    if (sink_ == nullptr || !dense) return ring_.store(view, element_size, dense, descriptor);
    if (!recorder_.recording()) return status::ok;  // the record is refused and counted
    const ::executorch::runtime::Result<size_t> written = sink_->write(view.data, descriptor.bytes);
    if (!written.ok()) return status::tensor_ring_full;
    const auto offset = static_cast<uint32_t>(*written);
    if (offset != *written) return status::tensor_ring_full;
    descriptor.flags |= tensor_descriptor::external;
    descriptor.position.offset = offset;
    return status::ok;
  }

  void finish() noexcept { ring_.finish(); }

 private:
  Recorder& recorder_;
  ring_store<Recorder> ring_;
  ::executorch::etdump::DataSinkBase* sink_;
};

}  // namespace flatring::detail
