// SPDX-License-Identifier: MIT
#include "formats/etdump/supplement.hpp"

#include <algorithm>

#include "formats/etdump/packing.hpp"
#include "formats/haystack.hpp"
#include "platform/memory.hpp"

namespace flatring::host {
namespace {

using detail::supplement_tag;

// Reads the entries that the host tool writes.
class model_reader final : public unpacking_context {
 public:
  model_reader(table_source& tables, etdump_input& input) : tables_(tables), input_(input) {}

  std::vector<trace> read(byte_view entries) {
    while (!entries.empty()) read_entry(take_entry(entries));
    finish_trace();
    return std::move(traces_);
  }

  string_id name(uint64_t reference) override {
    if (reference == 0) return 0;
    const auto found = names_.find(reference);
    if (found == names_.end()) refuse("uses a name that it does not give");
    return spans().intern(found->second);
  }

  void fill(tensor& item, uint64_t offset, uint64_t bytes) override {
    const uint64_t expected = checked_element_count(item) * detail::element_bytes(item.type);
    if (expected != bytes && detail::element_bytes(item.type) != 0) {
      refuse("gives a tensor the wrong size");
    }
    if (bytes != 0) input_.fill_tensor(item, offset, bytes);
  }

  void charge(uint64_t bytes) override { input_.charge(bytes); }

  [[noreturn]] void refuse(std::string_view cause) override {
    refuse_damaged("its supplement " + std::string(cause));
  }

 private:
  void read_entry(const supplement_entry& entry) {
    switch (entry.tag) {
      case supplement_tag::name: names_[entry.at<uint32_t>(0)] = name_text(entry); break;
      case supplement_tag::stand_in: tables_.skip(); break;
      case supplement_tag::description: begin_trace(entry.content); break;
      case supplement_tag::event:
        spans();
        unpack_event(entry.content, *this, current_);
        break;
      case supplement_tag::table_spans:
        take_spans(entry.at<uint32_t>(0), entry.at<uint32_t>(4));
        break;
      default: break;
    }
  }

  span_builder& spans() {
    if (!spans_) refuse("has an event before its description");
    return *spans_;
  }

  void begin_trace(byte_view description) {
    if (spans_) finish_trace();
    if (traces_.size() == max_pieces) refuse_too_many_pieces();
    spans_.emplace(current_, input_);
    unpack_description(description, *this, current_);
    if (traces_.empty()) reserve_large(current_.events, input_.table_events);
  }

  void take_spans(uint32_t run, uint32_t count) {
    if (run >= current_.runs.size()) refuse("names a run that it does not have");
    for (; count != 0; --count) spans().add(tables_.next_span(), run);
  }

  void finish_trace() {
    spans();
    for (gap& hole : current_.health.gaps) {
      hole.position = std::min(hole.position, current_.events.size());
    }
    input_.warn_about_missing_tensors(current_);
    traces_.push_back(std::exchange(current_, trace()));
  }

  table_source& tables_;
  etdump_input& input_;
  std::unordered_map<uint64_t, std::string_view> names_;
  std::vector<trace> traces_;
  trace current_;
  std::optional<span_builder> spans_;
};

bool is_from_device(byte_view entries) {
  for (;;) {
    const supplement_tag tag = take_entry(entries).tag;
    if (tag == supplement_tag::extent) return true;
    if (tag == supplement_tag::description) return false;
  }
}

}  // namespace

supplement_entry take_entry(byte_view& entries) {
  const uint32_t head = entries.size() < 4 ? UINT32_MAX : load<uint32_t>(entries);
  const size_t size = size_t{4} * (head >> 8);
  if (size + 4 > entries.size()) refuse_damaged("an entry runs past the end of its supplement");
  const byte_view content = entries.subspan(4, size);
  entries = entries.subspan(4 + size);
  return {static_cast<supplement_tag>(head & 0xFF), content};
}

std::string_view name_text(const supplement_entry& entry) {
  const auto length = entry.at<uint32_t>(4);
  if (length > entry.content.size() - 8) refuse_damaged("a name in its supplement is cut");
  return as_text(entry.content.subspan(8, length));
}

bool is_known_supplement(byte_view supplement) {
  return supplement.size() >= 4 && load<uint16_t>(supplement) == detail::supplement_magic &&
         load<uint16_t>(supplement, 2) - 1U < detail::supplement_version;
}

bool promises_trailer(byte_view supplement) {
  return is_known_supplement(supplement) && load<uint16_t>(supplement, 2) >= 2;
}

etdump_content read_supplement(byte_view supplement, table_source& tables, etdump_input& input) {
  const byte_view entries = supplement.subspan(4);
  for (byte_view rest = entries; !rest.empty();) {
    const supplement_entry entry = take_entry(rest);
    if (entry.tag != supplement_tag::checksum) continue;
    input.checksums[{entry.at<uint32_t>(0), entry.at<uint32_t>(4)}] = entry.at<uint32_t>(8);
  }
  etdump_content content;
  if (is_from_device(entries)) {
    content.records = read_device_entries(entries, tables, input);
    content.records->health.checked = input.checked;
  } else {
    content.traces = model_reader(tables, input).read(entries);
  }
  content.attached_bytes = input.attached_bytes;
  return content;
}

}  // namespace flatring::host
