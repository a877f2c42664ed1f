// SPDX-License-Identifier: MIT
//
// The instructions that an ETDump takes for a span, as the number of names in a cycle grows.
#include "many_names.hpp"

namespace {

struct many_copies : bench::config {
  static constexpr size_t max_names = bench::most_names;
};
struct many_literals : bench::config {
  static constexpr size_t etdump_name_slots = bench::most_names;
};

}  // namespace

int main() {
  bench::report_dump<bench::config>("encode_20_names_insns", 20, false);
  bench::report_dump<bench::config>("encode_30_names_insns", 30, false);
  bench::report_dump<bench::config>("encode_64_names_insns", 64, false);
  bench::report_dump<bench::config>("encode_72_names_insns", 72, false);
  bench::report_dump<bench::config>("encode_100_names_insns", 100, false);
  bench::report_dump<many_literals>("encode_200_names_and_slots_insns", 200, false);
  bench::report_dump<many_copies>("encode_200_copied_names_insns", 200, true);
  return 0;
}
