// SPDX-License-Identifier: MIT
#include "reports/compare/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/elements.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_rivals = 32;  // how many counterparts an ambiguous tensor is tried against

using tensor_group = std::vector<const logged_tensor*>;

struct both_sides {
  tensor_group references;
  tensor_group candidates;

  bool one_sided() const { return references.empty() || candidates.empty(); }
  bool all(auto predicate) const {
    return std::ranges::all_of(references, predicate) && std::ranges::all_of(candidates, predicate);
  }
  void take(const both_sides& other) {
    references.insert(references.end(), other.references.begin(), other.references.end());
    candidates.insert(candidates.end(), other.candidates.begin(), other.candidates.end());
  }
};

template <class KeyOf>
auto split(const both_sides& tensors, KeyOf key_of) {
  std::map<std::invoke_result_t<KeyOf, const logged_tensor&>, both_sides> groups;
  for (const logged_tensor* item : tensors.references)
    groups[key_of(*item)].references.push_back(item);
  for (const logged_tensor* item : tensors.candidates)
    groups[key_of(*item)].candidates.push_back(item);
  return groups;
}

// Only the run and the delegate id, or else the instruction: all that a file name may say.
tensor_site loose_site(const logged_tensor& item) {
  tensor_site site = item.site;
  site.chain = 0;
  site.scalar = false;
  site.program_output = site.is_bare_output();
  if (site.has_delegate() || site.program_output) site.instruction = -1;
  return site;
}

bool share_site(const tensor_group& group) {
  return std::ranges::all_of(group, [&](const auto* item) { return item->site == group[0]->site; });
}

double distance(const tensor_difference& difference) {
  return difference.metrics ? difference.metrics->max_error
                            : difference.error_at_least.value_or(HUGE_VAL);
}

tensor reshaped(tensor item, const std::vector<int64_t>& sizes) {
  item.data = elements_in_order(item, row_major_order(item));
  item.sizes = sizes;
  item.strides = dense_strides(sizes);
  return item;
}

class matcher {
 public:
  matcher(const std::vector<logged_tensor>& references,
          const std::vector<logged_tensor>& candidates, const tolerances& limits)
      : references_(references),
        candidates_(candidates),
        limits_(limits),
        reference_used_(references.size()) {}

  std::vector<tensor_pair> match() {
    both_sides all;
    for (const logged_tensor& item : references_) all.references.push_back(&item);
    for (const logged_tensor& item : candidates_) {
      all.candidates.push_back(&item);
      pairs_.push_back({nullptr, &item, {match::unpaired, "the reference lacks it", {}, {}}});
    }
    both_sides left;
    for (const auto& [site, group] : split(all, [](const auto& item) { return item.site; })) {
      if (group.one_sided()) left.take(group);
      if (!group.one_sided()) match_site(group);
    }
    for (const auto& [site, group] : split(left, loose_site)) {
      if (group.one_sided()) continue;
      if (share_site(group.references) && share_site(group.candidates)) {
        match_site(group);
      } else {
        mark_ambiguous(group, "several instructions or chains share its id");
      }
    }
    for (const logged_tensor& item : references_) {
      if (reference_used_[index_of(&item, references_)]) continue;
      pairs_.push_back({&item, nullptr, {match::unpaired, "only the reference has it", {}, {}}});
    }
    return std::move(pairs_);
  }

 private:
  static size_t index_of(const logged_tensor* item, const std::vector<logged_tensor>& list) {
    return static_cast<size_t>(item - list.data());
  }

  // A module returns one result of its last operator, such as a pool's values without its indices.
  static both_sides without_other_results(both_sides site) {
    if (site.references.size() != 1 || !site.references[0]->named_by_module) return site;
    const auto differs = [&](const logged_tensor* item) {
      return item->content->type != site.references[0]->content->type;
    };
    if (!std::ranges::all_of(site.candidates, differs)) std::erase_if(site.candidates, differs);
    return site;
  }

  void match_site(const both_sides& logged) {
    const both_sides site = without_other_results(logged);
    if (site.all([](const auto* item) { return item->output_index >= 0; })) {
      const auto by_index = split(site, [](const auto& item) { return item.output_index; });
      for (const auto& [index, group] : by_index) match_repeats(group);
      return;
    }
    // With no index, only the size tells results apart.
    const auto by_size =
        split(site, [](const auto& item) { return count_elements(*item.content); });
    both_sides left;
    for (const auto& [size, group] : by_size) {
      if (group.one_sided()) left.take(group);
      if (!group.one_sided()) match_same_size(group);
    }
    if (left.references.size() == 1 && left.candidates.size() == 1) match_repeats(left);
  }

  void match_same_size(const both_sides& group) {
    if (is_one_result(group.references) && is_one_result(group.candidates)) {
      match_repeats(group);
      return;
    }
    const auto by_shape = split(group, [](const auto& item) { return item.content->sizes; });
    for (const auto& [shape, alike] : by_shape) {
      if (is_one_result(alike.references) && is_one_result(alike.candidates)) {
        match_repeats(alike);
      } else if (!alike.one_sided()) {
        mark_ambiguous(alike, "several results have this shape and no output index");
      }
    }
  }

  // One tensor, or the same result of each turn of a loop.
  static bool is_one_result(const tensor_group& group) {
    return group.size() <= 1 || std::ranges::all_of(group, [&](const auto* item) {
             return item->output_index == group[0]->output_index &&
                    (item->alone || item->output_index >= 0);
           });
  }

  void match_repeats(const both_sides& group) {
    if (group.one_sided()) return;
    if (group.references.size() != group.candidates.size()) {
      mark_ambiguous(group, fmt::format("the run logged it {} times, the reference {}",
                                        group.candidates.size(), group.references.size()));
      return;
    }
    for (size_t turn = 0; turn < group.candidates.size(); ++turn) {
      pairs_[index_of(group.candidates[turn], candidates_)] =
          judged(group.references[turn], group.candidates[turn]);
      reference_used_[index_of(group.references[turn], references_)] = true;
    }
  }

  tensor_pair judged(const logged_tensor* reference, const logged_tensor* candidate) const {
    const tensor& known = *reference->content;
    const tensor& recorded = *candidate->content;
    // A module may end in a view, which is no instruction: Linear does, on a batch of sequences.
    if (reference->named_by_module && has_elements(known) && known.sizes != recorded.sizes &&
        count_elements(known) == count_elements(recorded)) {
      return {reference, candidate,
              compare_tensors(reshaped(known, recorded.sizes), recorded, limits_)};
    }
    return {reference, candidate, compare_tensors(known, recorded, limits_)};
  }

  // A tensor that is unlike every possible counterpart has diverged, whichever was meant.
  void mark_ambiguous(const both_sides& group, const std::string& reason) {
    for (const logged_tensor* item : group.references) {
      reference_used_[index_of(item, references_)] = true;
    }
    const size_t rivals = std::min(group.references.size(), max_rivals);
    const bool one_must_fit = rivals == group.references.size() &&
                              group.candidates.size() <= rivals &&
                              !group.references[0]->partial_run;
    const auto rank = [](const tensor_pair& pair) {
      return std::pair(pair.difference.outcome == match::diverged, distance(pair.difference));
    };
    for (const logged_tensor* candidate : group.candidates) {
      tensor_pair best = judged(group.references[0], candidate);
      for (size_t rival = 1; rival < rivals; ++rival) {
        tensor_pair next = judged(group.references[rival], candidate);
        if (rank(next) < rank(best)) best = std::move(next);
      }
      if (best.difference.outcome == match::diverged && one_must_fit) {
        best.difference.reason = "it fits none of its ambiguous counterparts: " + reason;
      } else {
        best.difference.outcome = match::ambiguous;
        best.difference.reason = reason;
      }
      pairs_[index_of(candidate, candidates_)] = std::move(best);
    }
  }

  const std::vector<logged_tensor>& references_;
  const std::vector<logged_tensor>& candidates_;
  const tolerances& limits_;
  std::vector<bool> reference_used_;
  std::vector<tensor_pair> pairs_;
};

}  // namespace

std::vector<tensor_pair> pair_tensors(const std::vector<logged_tensor>& references,
                                      const std::vector<logged_tensor>& candidates,
                                      const tolerances& limits) {
  return matcher(references, candidates, limits).match();
}

}  // namespace flatring::host
