// SPDX-License-Identifier: MIT
//
// Sorts pieces by tracer, and each tracer's into boots.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "formats/native/boot.hpp"
#include "formats/native/records.hpp"

namespace flatring::host {
namespace {

using piece_list = std::vector<tracer_piece*>;

// Cores that run one image from their own memories look like one tracer. It is enough for them.
constexpr size_t max_live_boots = 4;

// What never changes for one tracer of one firmware.
std::string identity_of(const detail::image_header& header) {
  const detail::image_layout& layout = header.layout;
  return fmt::format("{} {} {} {} {} {} {} {} {} {}", header.address, header.events.bytes,
                     layout.version, layout.counter_bits, layout.flags, layout.page_bytes,
                     layout.catalog_at, layout.tensors_at, layout.pages_at,
                     as_text(build_id_of(header)));
}

std::map<std::string, piece_list> by_tracer(std::span<tracer_piece* const> pieces) {
  // Frames that came without a status are those of their stream, or of the file's only tracer.
  std::map<uint32_t, std::string> streams;
  std::map<size_t, std::set<std::string>> files;
  for (const tracer_piece* piece : pieces) {
    if (!piece->has_header) continue;
    files[piece->file].insert(identity_of(piece->header));
    if (piece->frames) streams.try_emplace(piece->frames->stream, identity_of(piece->header));
  }
  std::map<std::string, piece_list> tracers;
  for (tracer_piece* const& piece : pieces) {
    std::string identity = fmt::format("piece {}", &piece - pieces.data());
    if (piece->has_header) {
      identity = identity_of(piece->header);
    } else if (piece->frames) {
      if (files[piece->file].size() == 1) identity = *files[piece->file].begin();
      identity = streams.try_emplace(piece->frames->stream, identity).first->second;
    }
    tracers[identity].push_back(piece);
  }
  return tracers;
}

// Shells put dump10 before dump2. This orders the files by time, but moves none past a file with
// which a further boot begins.
piece_list with_files_in_order(const piece_list& pieces) {
  std::vector<piece_list> files;
  for (tracer_piece* piece : pieces) {
    if (files.empty() || files.back().front()->file != piece->file) files.emplace_back();
    files.back().push_back(piece);
  }
  const auto begins_boot = [](const piece_list& file) {
    const tracer_piece& first = *file.front();
    return first.header.unread_event == 0 && first.format != trace_format::ram_image &&
           (!first.frames || first.frames->first() == 0);
  };
  const auto age = [](const piece_list& file) {
    const tracer_piece& first = *file.front();
    const uint64_t time =
        first.pages.empty() ? first.header.next.time : first.pages[0].header().time;
    return std::tuple(time, first.header.unread_event, first.count_events());
  };
  std::vector<std::tuple<size_t, uint64_t, uint32_t, uint64_t, size_t>> order;
  size_t boots = 0;
  for (size_t index = 0; index < files.size(); ++index) {
    if (begins_boot(files[index])) ++boots;
    order.push_back(std::tuple_cat(std::tuple(std::max<size_t>(boots, 1)), age(files[index]),
                                   std::tuple(index)));
  }
  std::ranges::sort(order);
  piece_list sorted;
  for (const auto& entry : order) {
    const piece_list& file = files[std::get<4>(entry)];
    sorted.insert(sorted.end(), file.begin(), file.end());
  }
  return sorted;
}

// The newest boot comes first, since in one log a restart ends the boot before it.
void add_to_a_boot(tracer_piece& piece, std::vector<boot>& boots, size_t first_of_tracer) {
  const size_t oldest = boots.size() - std::min(boots.size() - first_of_tracer, max_live_boots);
  for (size_t index = boots.size(); index-- > oldest;) {
    boot& candidate = boots[index];
    const kinship how = candidate.kinship_of(piece);
    // A piece that does not say that it continues another can only continue the latest.
    if (how == kinship::none || (index + 1 != boots.size() && piece.header.unread_event == 0 &&
                                 piece.format != trace_format::ram_image && !piece.frames)) {
      continue;
    }
    // Files may be those of two cores that keep step, and then nothing tells whose this one is.
    const auto is_rival = [&](boot& other) {
      return other.pieces().size() == candidate.pieces().size() &&
             other.pieces().back().content->file != candidate.pieces().back().content->file &&
             other.kinship_of(piece) >= how;
    };
    if (candidate.pieces().back().content->file != piece.file &&
        std::ranges::any_of(std::span(boots).subspan(oldest, index - oldest), is_rival)) {
      break;
    }
    return candidate.add(piece, how);
  }
  boots.emplace_back(piece);
}

}  // namespace

std::vector<boot> sort_into_boots(std::span<tracer_piece* const> pieces) {
  std::vector<boot> boots;
  for (const auto& [identity, of_tracer] : by_tracer(pieces)) {
    const size_t first = boots.size();
    for (tracer_piece* piece : with_files_in_order(of_tracer)) add_to_a_boot(*piece, boots, first);
  }
  return boots;
}

}  // namespace flatring::host
