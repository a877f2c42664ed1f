// SPDX-License-Identifier: MIT
#include "reports/compare/judgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/tensor_statistics.hpp"

namespace flatring::host {
namespace {

// Integers with no quantization borrow that of the other side, if it stores them the same way.
scaled_tensor scaled_beside(const tensor& own, const tensor& other) {
  scaled_tensor result{own};
  if (!own.quantized && other.quantized && !result.is_float() &&
      same_storage(own.type, other.type)) {
    result.scaling = quantization_of(other);
  }
  return result;
}

double float_epsilon(dtype type) {
  const auto bits = static_cast<int>(8 * detail::element_bytes(type));
  return std::ldexp(1.0, 1 + detail::format_of(type).exponent_bits - bits);
}

tolerances default_tolerances(const scaled_tensor& reference, const scaled_tensor& candidate) {
  double absolute = 0;
  double relative = 0;
  for (const scaled_tensor* one : {&reference, &candidate}) {
    if (one->is_float()) {
      absolute = std::max(absolute, 1e-6);
      relative = std::max({relative, 1e-5, float_epsilon(one->content.type)});
    } else if (one->content.quantized && !same_encoding(reference, candidate)) {
      absolute = std::max<double>(absolute, std::abs(one->scaling.scale));
    }
  }
  return {absolute, relative, {}, {}, {}};
}

std::string exceeded_limit(const error_metrics& metrics, uint64_t count, const tolerances& limits) {
  if (metrics.non_finite_mismatches != 0) {
    return fmt::format("{} of {} elements disagree on NaN or infinity",
                       metrics.non_finite_mismatches, count);
  }
  if (metrics.out_of_tolerance != 0)
    return fmt::format("{} of {} elements are out of tolerance", metrics.out_of_tolerance, count);
  if (metrics.mse > limits.max_mse.value_or(HUGE_VAL)) return "the MSE is over the limit";
  if (metrics.snr < limits.min_snr.value_or(-HUGE_VAL)) return "the SNR is under the limit";
  if (metrics.cosine < limits.min_cosine.value_or(-1)) return "the cosine is under the limit";
  return "";
}

tensor_difference compare_elements(const scaled_tensor& reference, const scaled_tensor& candidate,
                                   const tolerances& limits) {
  error_metrics metrics = measure_errors(reference, candidate, limits);
  tensor_difference result;
  result.reason = exceeded_limit(metrics, count_elements(reference.content), limits);
  result.outcome = metrics.differing == 0 ? match::identical : match::close;
  if (!result.reason.empty()) result.outcome = match::diverged;
  result.metrics = std::move(metrics);
  return result;
}

// Finite, so that a tolerance may be multiplied by it.
double largest_magnitude(const tensor_statistics& figures) {
  return std::min(std::fmax(std::fmax(-figures.minimum, figures.maximum), 0),
                  std::numeric_limits<double>::max());
}

// What the statistics prove. No element can have moved less than the minimum, the maximum or the
// mean did.
void judge_statistics(tensor_difference& result, const tensor_statistics& expected,
                      const tensor_statistics& actual, const tolerances& limits) {
  const double mean_shift =
      std::abs(actual.mean - expected.mean) - expected.mean_uncertainty - actual.mean_uncertainty;
  // fmax() passes over NaN, which is also what equal infinities give.
  const double bound = std::fmax(std::fmax(std::abs(actual.minimum - expected.minimum),
                                           std::abs(actual.maximum - expected.maximum)),
                                 std::fmax(mean_shift, 0));
  const double largest = largest_magnitude(expected);
  const double least_mse = mean_shift > 0 ? mean_shift * mean_shift : 0;
  result.error_at_least = bound;
  if (expected.nan_count != actual.nan_count || expected.infinity_count != actual.infinity_count ||
      std::isinf(bound)) {
    result.reason = fmt::format("NaNs: {} against {}; infinities: {} against {}", actual.nan_count,
                                expected.nan_count, actual.infinity_count, expected.infinity_count);
  } else if (bound > limits.allowance(largest)) {
    result.reason = "the range or the mean is out of tolerance";
  } else if (least_mse > limits.max_mse.value_or(HUGE_VAL)) {
    result.reason = "the MSE is over the limit";
  } else if (10 * std::log10(largest * largest / least_mse) < limits.min_snr.value_or(-HUGE_VAL)) {
    result.reason = "the SNR is under the limit";
  }
}

tensor_difference compare_digests(const scaled_tensor& reference, const scaled_tensor& candidate,
                                  const tolerances& limits, bool limits_given) {
  const tensor& first = reference.content;
  const tensor& second = candidate.content;
  const detail::tensor_digest expected = digest_like(first, second);
  const detail::tensor_digest actual = digest_like(second, first);
  const bool same_order =
      has_elements(first) || has_elements(second) || memory_order(first) == memory_order(second);
  const bool checksums_count = same_order && same_encoding(reference, candidate);

  tensor_difference result;
  result.by_digest = true;
  if (checksums_count && std::memcmp(&expected, &actual, sizeof actual) == 0) {
    result.outcome = match::identical;
    result.metrics.emplace();
    return result;
  }
  const tensor_statistics figures = read_digest(reference, expected);
  judge_statistics(result, figures, read_digest(candidate, actual), limits);
  if (checksums_count) {
    // Integers that differ at all differ by a whole step.
    const double step = reference.is_float() ? 0 : std::abs(reference.scaling.scale);
    const double allowed = limits.allowance(largest_magnitude(figures));
    result.error_at_least = std::max(result.error_at_least.value_or(0), step);
    if (result.reason.empty() && (!limits_given || allowed == 0 || step > allowed)) {
      result.reason = "the checksums differ";
    }
  }
  result.outcome = result.reason.empty() ? match::plausible : match::diverged;
  if (result.reason.empty()) result.reason = "a digest tells no more";
  return result;
}

std::string why_no_data(const tensor& item) {
  if (detail::element_bytes(item.type) == 0) return "has an unknown dtype";
  if (item.contents == tensor_contents::overwritten) return "was overwritten";
  if (item.contents == tensor_contents::unavailable) return "is in a debug buffer that is missing";
  return "was dropped with no digest";
}

}  // namespace

const char* match_name(match outcome) {
  constexpr const char* names[] = {"identical", "close",    "plausible", "diverged",
                                   "ambiguous", "unpaired", "no_data"};
  return names[static_cast<size_t>(outcome)];
}

tensor_difference compare_tensors(const tensor& reference, const tensor& candidate,
                                  const tolerances& limits) {
  if (squeezed_sizes(reference) != squeezed_sizes(candidate)) {
    const std::string reason =
        fmt::format("its shape is {}, the reference's {}", shape_text(candidate.sizes),
                    shape_text(reference.sizes));
    return {match::diverged, reason, {}, {}};
  }
  if (!has_data(candidate)) return {match::no_data, "it " + why_no_data(candidate), {}, {}};
  if (!has_data(reference)) {
    return {match::no_data, "the reference " + why_no_data(reference), {}, {}};
  }
  const scaled_tensor first = scaled_beside(reference, candidate);
  const scaled_tensor second = scaled_beside(candidate, reference);
  const tolerances applied = limits.any() ? limits : default_tolerances(first, second);
  tensor_difference result = has_elements(reference) && has_elements(candidate)
                                 ? compare_elements(first, second, applied)
                                 : compare_digests(first, second, applied, limits.any());
  const tensor& integers = first.is_float() ? candidate : reference;
  if (result.outcome == match::diverged && first.is_float() != second.is_float() &&
      !integers.quantized) {
    result.reason += "; the integers have no scale and zero point";
  }
  return result;
}

}  // namespace flatring::host
