// SPDX-License-Identifier: MIT
#include "reports/compare/metrics.hpp"

#include <algorithm>
#include <tuple>

namespace flatring::host {
namespace {

std::vector<double> real_values(const scaled_tensor& one, byte_view bytes) {
  const size_t size = detail::element_bytes(one.content.type);
  std::vector<double> values(bytes.size() / size);
  for (size_t index = 0; index < values.size(); ++index) {
    values[index] = one.real(stored_value(one.content.type, bytes.subspan(index * size)));
  }
  return values;
}

// Exact, where a double cannot tell neighbouring 64-bit integers apart.
double wide_integer_distance(dtype type, byte_view first, byte_view second, size_t index) {
  const uint64_t flip = type == dtype::int64 ? uint64_t{1} << 63 : 0;
  const uint64_t one = load<uint64_t>(first, index * 8) ^ flip;
  const uint64_t other = load<uint64_t>(second, index * 8) ^ flip;
  return static_cast<double>(std::max(one, other) - std::min(one, other));
}

std::vector<int64_t> coordinates_of(size_t index, const std::vector<int64_t>& sizes) {
  std::vector<int64_t> coordinates(sizes.size());
  auto rest = static_cast<int64_t>(index);
  for (size_t dimension = sizes.size(); dimension-- > 0; rest /= sizes[dimension]) {
    coordinates[dimension] = rest % sizes[dimension];
  }
  return coordinates;
}

// A Euclidean norm, as largest * sqrt(squares), that neither overflows nor vanishes.
struct scaled_norm {
  double largest = 0;
  double squares = 0;

  explicit scaled_norm(const std::vector<double>& values) {
    for (const double value : values) largest = std::max(largest, std::abs(value));
    if (largest == 0 || std::isinf(largest)) {
      squares = 1;
      return;
    }
    for (const double value : values) squares += (value / largest) * (value / largest);
  }
  double decibels() const { return 20 * std::log10(largest) + 10 * std::log10(squares); }
};

void add_ratios(error_metrics& metrics, const std::vector<double>& expected,
                const std::vector<double>& actual, const std::vector<double>& errors) {
  const scaled_norm signal(expected);
  const scaled_norm other(actual);
  const scaled_norm noise(errors);
  if (noise.largest == 0) return;
  const auto finite = static_cast<double>(errors.size());
  metrics.mse = noise.largest * (noise.squares / finite) * noise.largest;
  metrics.snr = signal.decibels() - noise.decibels();
  metrics.cosine = 0;
  if (signal.largest == 0 || other.largest == 0) return;
  double dot = 0;
  for (size_t index = 0; index < errors.size(); ++index) {
    dot += (expected[index] / signal.largest) * (actual[index] / other.largest);
  }
  metrics.cosine = std::clamp(dot / std::sqrt(signal.squares * other.squares), -1.0, 1.0);
}

}  // namespace

error_metrics measure_errors(const scaled_tensor& reference, const scaled_tensor& candidate,
                             const tolerances& limits) {
  const dtype type = reference.content.type;
  const std::vector<size_t> order = row_major_order(reference.content);
  const byte_buffer expected_bytes = elements_in_order(reference.content, order);
  const byte_buffer actual_bytes =
      elements_in_order(candidate.content, row_major_order(candidate.content));
  std::vector<double> expected = real_values(reference, expected_bytes);
  std::vector<double> actual = real_values(candidate, actual_bytes);
  const bool wide_integers =
      (type == dtype::int64 || type == dtype::uint64) && same_encoding(reference, candidate);

  error_metrics metrics;
  std::vector<double> errors;  // the finite pairs move to the front, beside these
  size_t worst = 0;
  const size_t count = expected.size();
  for (size_t index = 0; index < count; ++index) {
    const double wanted = expected[index];
    const double got = actual[index];
    if (!std::isfinite(wanted) || !std::isfinite(got)) {
      if (wanted != got && !(std::isnan(wanted) && std::isnan(got))) {
        ++metrics.non_finite_mismatches;
      }
      continue;
    }
    const double error = wide_integers
                             ? wide_integer_distance(type, expected_bytes, actual_bytes, index) *
                                   std::abs(reference.scaling.scale)
                             : std::abs(got - wanted);
    if (error != 0) ++metrics.differing;
    if (error > limits.allowance(wanted)) ++metrics.out_of_tolerance;
    if (error > metrics.max_error) std::tie(metrics.max_error, worst) = std::pair(error, index);
    expected[errors.size()] = wanted;
    actual[errors.size()] = got;
    errors.push_back(error);
  }
  expected.resize(errors.size());
  actual.resize(errors.size());
  add_ratios(metrics, expected, actual, errors);
  if (metrics.differing != 0)
    metrics.worst_position = coordinates_of(worst, candidate.content.sizes);
  return metrics;
}

}  // namespace flatring::host
