// SPDX-License-Identifier: MIT
#include "reports/compare/comparison.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

std::set<uint64_t> runs_of(const compared_side& side) {
  std::set<uint64_t> numbers;
  for (const logged_tensor& item : side.tensors) numbers.insert(item.site.run);
  return numbers;
}

uint64_t first_whole_run(const compared_side& side) {
  const auto whole = std::ranges::find(side.tensors, false, &logged_tensor::partial_run);
  return (whole != side.tensors.end() ? *whole : side.tensors.front()).site.run;
}

void keep_only(compared_side& side, uint64_t kept, uint64_t renumbered) {
  const std::set<uint64_t> all = runs_of(side);
  if (!all.contains(kept)) {
    throw error("{}: run {} holds no tensors; choose one from {} to {}", side.path, kept,
                *all.begin(), *all.rbegin());
  }
  std::erase_if(side.tensors, [&](const logged_tensor& item) { return item.site.run != kept; });
  for (logged_tensor& item : side.tensors) item.site.run = renumbered;
}

class side_comparer {
 public:
  side_comparer(compared_side& reference, compared_side& candidate)
      : reference_(reference), candidate_(candidate) {}

  comparison run(const tolerances& limits) && {
    choose_runs();
    const auto& pairs = result_.pairs =
        pair_tensors(reference_.tensors, candidate_.tensors, limits);
    refuse_empty_comparison(pairs);
    explain_unjudged(pairs);
    result_.diverged = std::ranges::count(pairs, match::diverged, &tensor_pair::outcome) != 0;
    result_.all_judged &= std::ranges::all_of(pairs, &tensor_pair::is_judged);
    return std::move(result_);
  }

 private:
  // Runs pair by number. A side with a single run may stand for any.
  void choose_runs() {
    const std::set<uint64_t> known = runs_of(reference_);
    const std::set<uint64_t> recorded = runs_of(candidate_);
    const auto in_both = [&](uint64_t run) {
      return known.contains(run) && recorded.contains(run);
    };
    if (!reference_.run && !candidate_.run && std::ranges::any_of(recorded, in_both)) {
      for (compared_side* side : {&reference_, &candidate_}) {
        const size_t dropped = std::erase_if(
            side->tensors, [&](const logged_tensor& item) { return !in_both(item.site.run); });
        if (dropped == 0) continue;
        result_.all_judged = false;
        result_.warnings.push_back(fmt::format("{}: left out {} of runs that the other side lacks.",
                                               side->path, counted(dropped, "tensor")));
      }
      return;
    }
    const bool chosen = reference_.run || candidate_.run;
    if (!chosen && known.size() > 1 && recorded.size() > 1) {
      throw error("{} and {} have no run in common; choose with --reference-run N and --run N",
                  reference_.path, candidate_.path);
    }
    const auto partner = [](const compared_side& own, const compared_side& other) {
      if (own.run) return *own.run;
      return other.run && runs_of(own).contains(*other.run) ? *other.run : first_whole_run(own);
    };
    const uint64_t reference_run = partner(reference_, candidate_);
    const uint64_t run = partner(candidate_, reference_);
    keep_only(reference_, reference_run, run);
    keep_only(candidate_, run, run);
    if (reference_run != run && !(reference_.run && candidate_.run)) {
      result_.warnings.push_back(fmt::format(
          "Comparing run {} with the reference's run {}; --run and --reference-run choose others.",
          run, reference_run));
    }
  }

  // A gate must not pass for want of anything to check.
  void refuse_empty_comparison(const std::vector<tensor_pair>& pairs) const {
    const auto has_figures = [](const tensor_pair& pair) {
      const bool empty = pair.either().content->data.empty() && !pair.either().content->digest;
      return pair.outcome() == match::diverged ||
             (!empty && (pair.difference.metrics || pair.difference.error_at_least));
    };
    if (std::ranges::any_of(pairs, has_figures) ||
        std::ranges::all_of(pairs, &tensor_pair::is_judged))
      return;
    const auto missing = std::ranges::find(pairs, match::no_data, &tensor_pair::outcome);
    if (missing != pairs.end()) {
      throw error(
          "{}: no tensor can be compared with {}; at {}, {}; raise tensor_bytes, set "
          "tensor_digests, or give --tensors",
          candidate_.path, reference_.path, describe_site(missing->either()),
          missing->difference.reason);
    }
    throw error(
        "{}: no tensor pairs with one of {}; it starts with \"{}\" and the reference with \"{}\"; "
        "log or name both with the same ids",
        candidate_.path, reference_.path, describe_site(candidate_.tensors.front()),
        describe_site(reference_.tensors.front()));
  }

  void explain_unjudged(const std::vector<tensor_pair>& pairs) {
    constexpr std::pair<match, const char*> phrases[] = {
        {match::ambiguous, "with an ambiguous match"},
        {match::unpaired, "with no counterpart"},
        {match::no_data, "with nothing to compare"},
        {match::plausible, "checked only by range and mean"}};
    for (const auto& [outcome, phrase] : phrases) {
      const auto first = std::ranges::find(pairs, outcome, &tensor_pair::outcome);
      if (first == pairs.end()) continue;
      result_.warnings.push_back(fmt::format(
          "{} {}. The first is at {} of run {}: {}.",
          counted(std::ranges::count(pairs, outcome, &tensor_pair::outcome), "tensor"), phrase,
          describe_site(first->either()), first->either().site.run, first->difference.reason));
    }
  }

  compared_side& reference_;
  compared_side& candidate_;
  comparison result_;
};

}  // namespace

comparison compare_sides(compared_side& reference, compared_side& candidate,
                         const tolerances& limits) {
  return side_comparer(reference, candidate).run(limits);
}

}  // namespace flatring::host
