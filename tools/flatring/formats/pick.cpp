// SPDX-License-Identifier: MIT
#include "formats/haystack.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/native/boot.hpp"
#include "support/error.hpp"
#include "support/integers.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_listed = 20;

std::string explain(const piece& item) {
  // A bare ETDump needs no introduction.
  return item.description == "ETDump" ? item.problem : item.description + ": " + item.problem;
}

uint64_t events_of(const piece& item) {
  return item.content ? item.content->events.size() : item.records->count_events();
}

std::vector<tracer_piece*> records_of(const std::vector<piece>& pieces) {
  std::vector<tracer_piece*> all;
  for (const piece& item : pieces) {
    if (item.records) all.push_back(item.records.get());
  }
  return all;
}

void list(const std::vector<piece>& pieces, const std::string& file, observer& watcher) {
  for (size_t index = 0; index < std::min(pieces.size(), max_listed); ++index) {
    const piece& item = pieces[index];
    const char* skipped = item.other_build ? "not from the ELF file's build" : "unreadable";
    watcher.note(
        fmt::format("{}#{}: {}: {}", file, index + 1, item.description,
                    item.readable() ? fmt::format("{} event(s)", events_of(item)) : skipped));
  }
  if (pieces.size() > max_listed) {
    watcher.note(fmt::format("{}: and {} more", file, pieces.size() - max_listed));
  }
}

std::vector<bool> chosen_by(std::string_view pick, const std::vector<piece>& pieces) {
  const std::vector<size_t> numbers = picked_numbers(pick, pieces.size());
  std::vector<bool> chosen(pieces.size(), numbers.empty());
  for (const size_t number : numbers) {
    if (!pieces[number - 1].readable()) throw error("{}", explain(pieces[number - 1]));
    chosen[number - 1] = true;
  }
  return chosen;
}

// Such pieces are never left over from before, whatever lies between them.
bool each_consumed_the_last(const boot& joined) {
  return std::ranges::adjacent_find(joined.pieces(), [](const auto& earlier, const auto& later) {
           return later.unread < earlier.end || later.end == earlier.end;
         }) == joined.pieces().end();
}

void announce(const std::vector<piece>& pieces, const std::string& file, size_t readable,
              observer& watcher) {
  const bool may_be_stale = std::ranges::any_of(pieces, &piece::may_be_stale);
  const std::vector<boot> boots = sort_into_boots(records_of(pieces));
  if (boots.size() == 1 && boots[0].pieces().size() == pieces.size() &&
      (!may_be_stale || each_consumed_the_last(boots[0]))) {
    return watcher.note(fmt::format("{}: its {} pieces are of one boot; --pick N chooses one", file,
                                    pieces.size()));
  }
  list(pieces, file, watcher);
  if (may_be_stale) {
    throw error(
        "its memory holds several traces, and some may be stale; choose with --pick N, or "
        "with --pick all for the tracers of several cores");
  }
  watcher.note(fmt::format("{}: reading {} of these {} traces; --pick N chooses one", file,
                           readable, pieces.size()));
}

}  // namespace

std::vector<size_t> picked_numbers(std::string_view pick, size_t pieces) {
  std::set<size_t> numbers;
  for (size_t start = 0; start <= pick.size() && !pick.empty() && pick != "all";) {
    const size_t end = std::min(pick.find(',', start), pick.size());
    const size_t number = parse_integer<size_t>(pick.substr(start, end - start)).value_or(0);
    if (number == 0 || number > pieces) {
      throw error("--pick {} names no trace{}; give numbers from 1, or all", pick,
                  pieces == SIZE_MAX ? "" : fmt::format(" of the {} in it", pieces));
    }
    numbers.insert(number);
    start = end + 1;
  }
  return {numbers.begin(), numbers.end()};
}

void piece_picker::add_file(std::vector<piece> pieces, const std::string& file,
                            std::string_view pick, observer& watcher) {
  const std::vector<bool> chosen = chosen_by(pick, pieces);
  const auto readable = static_cast<size_t>(std::ranges::count_if(pieces, &piece::readable));
  if (readable == 0) throw error("{}", explain(pieces.front()));
  if (pick.empty() && std::ranges::count(pieces, false, &piece::joins_previous) > 1)
    announce(pieces, file, readable, watcher);

  const size_t first = picked_.size();
  const bool merged = std::ranges::any_of(pieces, &piece::joins_previous);
  size_t etdumps = 0;
  std::vector<damage> unreadable;
  for (size_t index = 0; index < pieces.size(); ++index) {
    piece& item = pieces[index];
    if (!chosen[index] || (!item.readable() && item.other_build)) continue;
    if (!item.readable()) {
      unreadable.push_back({item.range.offset, item.range.size, explain(item)});
      continue;
    }
    std::string& source = item.content ? item.content->source : item.records->source;
    // A database remembers the captures that it was made from.
    const std::string origin = source.empty() ? "" : fmt::format(" ({})", source);
    source = pieces.size() == 1 ? file : fmt::format("{}#{}{}", file, index + 1, origin);
    if (item.records) item.records->file = files_.size();
    if ((item.content ? item.content->format : item.records->format) == trace_format::etdump) {
      ++etdumps;
    }
    picked_.push_back(std::move(item));
  }
  etdumps_ += merged ? std::min<size_t>(etdumps, 1) : etdumps;
  files_.push_back({file, pieces.size()});
  std::vector<damage>& damaged = picked_.at(first).health().damaged;
  damaged.insert(damaged.end(), unreadable.begin(), unreadable.end());
}

std::string piece_picker::name_of(const boot& joined) const {
  const tracer_piece& first = *joined.pieces().front().content;
  const size_t count = joined.pieces().size();
  if (count == 1) return first.source;
  const bool is_whole_file =
      count == files_[first.file].pieces && joined.pieces().back().content->file == first.file;
  return is_whole_file ? files_[first.file].name
                       : fmt::format("{} and {} more", first.source, count - 1);
}

std::vector<trace> piece_picker::take_traces(const literal_source* firmware, bool join) {
  const std::vector<tracer_piece*> records = records_of(picked_);
  std::vector<boot> boots = sort_into_boots(join ? records : std::span<tracer_piece* const>());
  for (size_t index = 0; !join && index < records.size(); ++index)
    boots.emplace_back(*records[index]);
  std::map<const tracer_piece*, const boot*> by_first_piece;
  for (const boot& joined : boots) by_first_piece[joined.pieces().front().content] = &joined;

  std::vector<trace> traces;
  for (piece& item : picked_) {
    const auto joined = by_first_piece.find(item.records.get());
    if (item.content) {
      traces.push_back(std::move(*item.content));
    } else if (joined != by_first_piece.end()) {
      traces.push_back(read_boot(*joined->second, firmware));
      traces.back().source = name_of(*joined->second);
    }
  }
  picked_.clear();
  return traces;
}

}  // namespace flatring::host
