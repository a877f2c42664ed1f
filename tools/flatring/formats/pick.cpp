// SPDX-License-Identifier: MIT
#include "formats/haystack.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_listed = 20;

std::string explain(const piece& item) {
  // A bare ETDump needs no introduction.
  return item.description == "ETDump" ? item.problem : item.description + ": " + item.problem;
}

void list(const std::vector<piece>& pieces, const std::string& file, observer& watcher) {
  for (size_t index = 0; index < std::min(pieces.size(), max_listed); ++index) {
    const piece& item = pieces[index];
    const char* skipped = item.other_build ? "not from the ELF file's build" : "unreadable";
    watcher.note(fmt::format(
        "{}#{}: {}: {}", file, index + 1, item.description,
        item.content ? fmt::format("{} event(s)", item.content->events.size()) : skipped));
  }
  if (pieces.size() > max_listed) {
    watcher.note(fmt::format("{}: and {} more", file, pieces.size() - max_listed));
  }
}

// Of numbers between commas.
std::vector<bool> chosen_by(std::string_view pick, const std::vector<piece>& pieces) {
  std::vector<bool> chosen(pieces.size());
  for (size_t start = 0; start <= pick.size();) {
    const size_t end = std::min(pick.find(',', start), pick.size());
    size_t number = 0;
    const char* parsed = std::from_chars(pick.data() + start, pick.data() + end, number).ptr;
    if (parsed != pick.data() + end || number == 0 || number > pieces.size()) {
      throw error("--pick {} names no trace of the {} in it; give numbers from 1, or all", pick,
                  pieces.size());
    }
    if (!pieces[number - 1].content) throw error("{}", explain(pieces[number - 1]));
    chosen[number - 1] = true;
    start = end + 1;
  }
  return chosen;
}

void announce(const std::vector<piece>& pieces, const std::string& file, size_t readable,
              observer& watcher) {
  list(pieces, file, watcher);
  if (std::ranges::any_of(pieces, &piece::may_be_stale)) {
    throw error(
        "its memory holds several traces, and some may be stale; choose with --pick N, or "
        "with --pick all for the tracers of several cores");
  }
  watcher.note(fmt::format("{}: reading {} of these {} traces; --pick N chooses one", file,
                           readable, pieces.size()));
}

}  // namespace

std::vector<trace> pick_traces(std::vector<piece> pieces, const std::string& file,
                               std::string_view pick, observer& watcher) {
  const bool all = pick.empty() || pick == "all";
  const std::vector<bool> chosen = all ? std::vector(pieces.size(), true) : chosen_by(pick, pieces);
  const auto readable = static_cast<size_t>(
      std::ranges::count_if(pieces, [](const piece& item) { return item.content != nullptr; }));
  if (readable == 0) throw error("{}", explain(pieces.front()));
  if (pick.empty() && std::ranges::count(pieces, false, &piece::joins_previous) > 1)
    announce(pieces, file, readable, watcher);

  std::vector<trace> traces;
  std::vector<damage> unreadable;
  for (size_t index = 0; index < pieces.size(); ++index) {
    piece& item = pieces[index];
    if (!chosen[index] || (!item.content && item.other_build)) continue;
    if (!item.content) {
      unreadable.push_back({item.range.offset, item.range.size, explain(item)});
      continue;
    }
    trace& added = traces.emplace_back(std::move(*item.content));
    // A database remembers the captures that it was made from.
    const std::string origin = added.source.empty() ? "" : fmt::format(" ({})", added.source);
    added.source = pieces.size() == 1 ? file : fmt::format("{}#{}{}", file, index + 1, origin);
  }
  std::vector<damage>& damaged = traces.front().health.damaged;
  damaged.insert(damaged.end(), unreadable.begin(), unreadable.end());
  return traces;
}

}  // namespace flatring::host
