// SPDX-License-Identifier: MIT
#include "formats/perfetto/packets.hpp"

#include <protozero/pbf_builder.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host::perfetto {
namespace {

template <class Fields>
using message = protozero::pbf_builder<Fields>;

constexpr size_t flush_bytes = 1 << 16;

void add_value(message<annotation>& out, int64_t value) {
  out.add_int64(annotation::int_value, value);
}
void add_value(message<annotation>& out, uint64_t value) {
  out.add_uint64(annotation::uint_value, value);
}
void add_value(message<annotation>& out, double value) {
  out.add_double(annotation::double_value, value);
}
void add_value(message<annotation>& out, bool value) {
  out.add_bool(annotation::bool_value, value);
}
void add_value(message<annotation>& out, const std::string& value) {
  out.add_string(annotation::string_value, printable(value));
}

}  // namespace

void packet_stream::write_packet(uint32_t flags, auto write_fields) {
  {
    message<root> whole(pending_);
    message<packet> out(whole, root::packet);
    out.add_uint32(packet::sequence_id, 1);
    if (flags != 0) out.add_uint32(packet::sequence_flags, flags);
    write_fields(out);
    if (!new_names_.empty()) out.add_message(packet::interned_data, new_names_);
    new_names_.clear();
  }
  if (pending_.size() >= flush_bytes) flush();
}

void packet_stream::write_event(event_type type, track_id track, uint64_t time, auto write_fields) {
  if (time > INT64_MAX) {
    throw error("a time of {} is beyond what Perfetto can show; check the clock and its rate",
                time);
  }
  const bool named = type == event_type::slice_begin || type == event_type::instant;
  write_packet(named ? needs_incremental_state : 0, [&](message<packet>& out) {
    out.add_uint64(packet::timestamp, time);
    message<track_event> item(out, packet::track_event);
    item.add_enum(track_event::type, static_cast<int32_t>(type));
    item.add_uint64(track_event::track_uuid, track);
    write_fields(item);
  });
}

packet_stream::packet_stream(output_file& file) : file_(file) {
  write_packet(clears_incremental_state, [](message<packet>&) {});
}

track_id packet_stream::add_group(std::string_view name) {
  write_packet(0, [&](message<packet>& out) {
    message<track_descriptor> track(out, packet::track_descriptor);
    track.add_uint64(track_descriptor::uuid, ++last_track_);
    track.add_enum(track_descriptor::child_ordering, explicit_ordering);
    track.add_string(track_descriptor::name, printable(name));
    track.add_enum(track_descriptor::sibling_merge_behavior, never_merge);
  });
  return last_track_;
}

track_id packet_stream::add_track(track_id parent, std::string_view name, const series* plotted) {
  write_packet(0, [&](message<packet>& out) {
    message<track_descriptor> track(out, packet::track_descriptor);
    track.add_uint64(track_descriptor::uuid, ++last_track_);
    track.add_uint64(track_descriptor::parent_uuid, parent);
    track.add_string(track_descriptor::name, printable(name));
    track.add_int32(track_descriptor::sibling_order_rank, static_cast<int32_t>(last_track_));
    if (plotted == nullptr) {
      track.add_enum(track_descriptor::sibling_merge_behavior, never_merge);
      return;
    }
    std::string encoded;  // apart, because protozero drops a nested message that stays empty
    message<counter_descriptor> counter(encoded);
    if (plotted->is_memory) {
      counter.add_enum(counter_descriptor::unit, unit_bytes);
    } else if (!plotted->unit.empty()) {
      counter.add_string(counter_descriptor::unit_name, printable(plotted->unit));
    }
    track.add_message(track_descriptor::counter, encoded);
  });
  return last_track_;
}

void packet_stream::begin(track_id track, uint64_t time, const slice_content& content) {
  write_named(event_type::slice_begin, track, time, content);
}

void packet_stream::end(track_id track, uint64_t time) {
  write_event(event_type::slice_end, track, time, [](message<track_event>&) {});
}

void packet_stream::instant(track_id track, uint64_t time, const slice_content& content) {
  write_named(event_type::instant, track, time, content);
}

void packet_stream::counter(track_id track, const series_point& point) {
  write_event(event_type::counter, track, point.time, [&](message<track_event>& item) {
    if (const auto* integer = std::get_if<int64_t>(&point.value)) {
      item.add_int64(track_event::counter_value, *integer);
    } else {
      item.add_double(track_event::double_counter_value, std::get<double>(point.value));
    }
  });
}

void packet_stream::flush() {
  file_.write(pending_);
  pending_.clear();
}

void packet_stream::write_named(event_type type, track_id track, uint64_t time,
                                const slice_content& content) {
  write_event(type, track, time, [&](message<track_event>& item) {
    item.add_uint64(track_event::name_id,
                    intern(event_names_, interned_data::event_names, content.name));
    if (!content.category.empty()) {
      item.add_string(track_event::categories, printable(content.category));
    }
    if (content.flow != 0) item.add_fixed64(track_event::flow_ids, content.flow);
    for (const property& argument : content.arguments) {
      message<annotation> note(item, track_event::annotations);
      note.add_uint64(annotation::name_id,
                      intern(argument_names_, interned_data::annotation_names, argument.name));
      std::visit([&](const auto& value) { add_value(note, value); }, argument.value);
    }
  });
}

uint64_t packet_stream::intern(name_ids& known, interned_data table, const std::string& name) {
  const auto [entry, added] = known.try_emplace(name, known.size() + 1);
  if (added) {
    message<interned_data> tables(new_names_);
    message<interned_name> item(tables, table);
    item.add_uint64(interned_name::id, entry->second);
    item.add_string(interned_name::name, printable(name));
  }
  return entry->second;
}

}  // namespace flatring::host::perfetto
