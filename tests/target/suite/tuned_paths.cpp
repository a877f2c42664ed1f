// SPDX-License-Identifier: MIT
//
// Each core has its own digests and copies. They must equal the plain ones.
#include "fixture.hpp"

namespace {

using flatring::dtype;
namespace detail = flatring::detail;

constexpr uint32_t longest = 70;

class random_words {
 public:
  uint32_t next() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    return state_ ^= state_ << 5;
  }

  // Without a division, for which some boards have no routine.
  uint32_t below(uint16_t limit) { return (next() >> 16) * limit >> 16; }

 private:
  uint32_t state_ = 0x2545F491;
};

bool digests_agree(dtype type, const uint8_t* data, uint32_t count) {
  const detail::tensor_digest plain = detail::digest_of(type, data, count);
  const detail::tensor_digest tuned = detail::tuned_digest_of(type, data, count);
  return plain.checksum == tuned.checksum && plain.minimum == tuned.minimum &&
         plain.maximum == tuned.maximum && plain.sum == tuned.sum &&
         plain.sum_exponent == tuned.sum_exponent && plain.nan_count == tuned.nan_count &&
         plain.infinity_count == tuned.infinity_count;
}

void put_float(uint8_t* data, uint32_t index, uint32_t bits) {
  for (uint32_t byte = 0; byte != 4; ++byte) data[4 * index + byte] = (bits >> 8 * byte) & 0xFF;
}

// Both zeros, subnormals, the ends of the normal numbers, both infinities and some NaNs.
constexpr uint32_t edges[] = {
    0,          0x80000000, 1,          0x807FFFFF, 0x00800000, 0x80800001, 0x7F7FFFFF, 0xFF7FFFFF,
    0x7F800000, 0xFF800000, 0x7FC00000, 0xFFFFFFFF, 0x7F800001, 0x3F800000, 0xBF800000, 0x0F800000};

// Normal numbers whose exponent field is at most `top`, among some of the first `odd` edges.
void fill_floats(random_words& random, uint8_t* data, uint32_t count, uint32_t top, uint32_t odd) {
  const uint32_t signs = random.next() % 4;  // all positive, all negative, or both
  for (uint32_t index = 0; index != count; ++index) {
    const uint32_t choice = random.next();
    const uint32_t field = top - detail::smaller(top, (choice & 1) != 0 ? choice >> 26 : 0);
    uint32_t bits = (random.next() & 0x807FFFFF) | field << 23;
    if (signs < 2) bits = (bits & 0x7FFFFFFF) | signs << 31;
    const uint32_t edge = choice >> 8 & 63;
    put_float(data, index, edge < odd ? edges[edge] : bits);
  }
}

struct long_names_config : small_config {
  static constexpr size_t max_names = 2;
  static constexpr size_t max_name_length = longest;
};

// The clock is read at random steps of less than a wrap, well past 2^32.
template <unsigned Bits, bool Down>
bool clocks_agree() {
  using port = stepped_port<Bits, Down>;
  constexpr uint32_t most = (uint32_t{1} << Bits) - 1;
  random_words random;
  detail::running_time<port> time;
  bool agree = true;
  for (ticks = 0; ticks >> 34 == 0;) {
    const uint32_t choice = random.next();
    const uint32_t to_wrap = most - (static_cast<uint32_t>(ticks) & most);
    const uint32_t steps[] = {0, 1, most, to_wrap, choice >> 8 & most};
    const uint32_t high = detail::high_word(ticks);
    ticks += steps[detail::smaller<uint32_t>(choice & 7, 4)];
    const bool advanced = time.advance_low(port::now());
    if (!advanced) time.advance(port::now());
    agree &= time.whole() == ticks && advanced == (detail::high_word(ticks) == high);
  }
  return agree;
}

}  // namespace

TEST_CASE("the quick reading of a narrow counter gives the true time") {
  CHECK((clocks_agree<24, true>()));
  CHECK((clocks_agree<24, false>()));
  CHECK((clocks_agree<31, true>()));
}

TEST_CASE("a copied name is found again, and no other for it, at each length and alignment") {
  bool exact = true;
  for (uint32_t length = 1; length <= longest; ++length) {
    fixture<long_names_config> trace;
    alignas(4) char room[longest + 4];
    // The name at an offset, with one letter changed if `odd` is within it.
    const auto intern = [&](uint32_t offset, uint32_t odd) {
      volatile char* const text = room + offset;
      for (uint32_t at = 0; at != length; ++at) {
        text[at] = static_cast<char>(at == odd ? '!' : '0' + at);
      }
      text[length] = 0;
      return detail::name_access::ref(trace.intern(room + offset));
    };
    const detail::name_ref first = intern(length % 4, length);
    exact &= first != detail::refused_name;
    for (uint32_t offset = 0; offset != 4; ++offset) {
      exact &= intern(offset, length) == first;
      for (uint32_t odd = 0; odd != length; ++odd) exact &= intern(offset, odd) != first;
    }
  }
  CHECK(exact);
}

TEST_CASE("tuned digests of bytes equal the plain ones at each length and alignment") {
  random_words random;
  bool agree = true;
  for (uint32_t offset = 0; offset != 16; ++offset) {
    for (uint32_t count = 0; count <= longest; ++count) {
      // Narrow ranges too, so that a stray byte from outside would show.
      const uint32_t base = random.next();
      const uint32_t mask = 0xFFU >> (base >> 29);
      for (uint32_t index = 0; index != 128; ++index) {
        const uint32_t spread = index - offset < count ? mask : 0xFF;
        arena[index] = (base + (random.next() & spread)) & 0xFF;
      }
      agree &= digests_agree(dtype::int8, arena + offset, count);
      agree &= digests_agree(dtype::uint8, arena + offset, count);
    }
  }
  CHECK(agree);
}

TEST_CASE("tuned digests of long runs of bytes equal the plain ones") {
  random_words random;
  for (uint32_t pattern = 0; pattern != 3; ++pattern) {
    for (uint8_t& byte : arena)
      byte = (pattern == 0 ? random.next() : 0x17E - 0x7F * pattern) & 0xFF;
    CHECK(digests_agree(dtype::int8, arena + pattern, sizeof arena - 5));
    CHECK(digests_agree(dtype::uint8, arena + pattern, 4097));
  }
}

TEST_CASE("tuned digests of floats equal the plain ones at each length and alignment") {
  random_words random;
  bool agree = true;
  for (uint32_t offset = 0; offset != 16; ++offset) {
    for (uint32_t count = 0; count <= longest; ++count) {
      // With no edges; with zeros and subnormals; with NaN and infinities too.
      static constexpr uint32_t edge_counts[] = {0, 6, 16};
      for (const uint32_t odd : edge_counts) {
        fill_floats(random, arena + offset, count, 100 + count, odd);
        agree &= digests_agree(dtype::float32, arena + offset, count);
      }
    }
  }
  CHECK(agree);
}

TEST_CASE("tuned digests of floats equal the plain ones at each exponent") {
  random_words random;
  bool agree = true;
  for (uint32_t top = 0; top != 255; ++top) {
    for (uint32_t round = 0; round != 4; ++round) {
      fill_floats(random, arena, 41, top, round == 0 ? 0 : 6);
      if (round >= 2) put_float(arena, random.below(41), edges[8 + random.below(5)]);
      agree &= digests_agree(dtype::float32, arena, 41);
    }
  }
  CHECK(agree);
}

TEST_CASE("tuned digests of zeros, subnormals, NaN and infinities alone equal the plain ones") {
  bool agree = true;
  for (const uint32_t first : edges) {
    for (const uint32_t second : edges) {
      for (uint32_t index = 0; index != 9; ++index) {
        put_float(arena, index, index == 1 || index == 4 || index == 7 ? second : first);
      }
      for (uint32_t count = 1; count <= 9; ++count) {
        agree &= digests_agree(dtype::float32, arena, count);
      }
    }
  }
  CHECK(agree);
}

TEST_CASE("elements are copied exactly at each length and alignment") {
  constexpr uint32_t most = 4 * longest + 20;
  uint8_t* const target = arena + 512;
  random_words random;
  for (uint32_t index = 0; index != 512; ++index) arena[index] = random.next() & 0x7F;
  bool exact = true;
  for (uint32_t offset = 0; offset != 8; ++offset) {
    for (uint32_t bytes = 0; bytes <= most; ++bytes) {
      for (uint32_t index = 0; index != bytes + 12; ++index) target[index] = guard_byte;
      detail::copy_elements(target + 4, arena + offset, bytes);
      for (uint32_t index = 0; index != bytes + 12; ++index) {
        exact &= target[index] == (index - 4 < bytes ? arena[offset + index - 4] : guard_byte);
      }
    }
  }
  CHECK(exact);
}

TEST_CASE("tensor() records just what a view of it does") {
  static constexpr int16_t elements[300] = {1, -2, 3};
  const auto hash_after = [](auto log) {
    fixture<roomy_config> trace;
    for (int32_t rows = -1; rows <= 100; rows += rows < 2 ? 1 : 98) {
      log(trace, flatring::tensor(elements, {rows, 3}));
      log(trace, flatring::tensor(elements, {1, rows, 3}).quantized(0.5F, -3));
      log(trace, flatring::tensor(elements, static_cast<dtype>(99), {rows}));
      log(trace, flatring::tensor(nullptr, dtype::int8, {rows, INT32_MAX, 0, 1}));
      log(trace, flatring::tensor(nullptr, dtype::int8, {rows}));
      log(trace, flatring::tensor(elements));
    }
    uint32_t hash = 0;
    for (const uint8_t byte : arena) hash = detail::checksum_step(hash, byte);
    return hash;
  };
  static constexpr flatring::origin from = flatring::origin(7).result(2).in(5);
  CHECK(hash_after([](auto& trace, const auto& shaped) { trace.log_tensor(from, shaped); }) ==
        hash_after([](auto& trace, const auto& shaped) { trace.log_tensor(from, shaped.view()); }));
}

TEST_CASE("a tensor's sizes may be ints, whatever int32_t is") {
  fixture<roomy_config> trace;
  const int sizes[] = {2, 3};
  const int strides[] = {1, 2};
  const int8_t elements[6] = {};
  CHECK(trace.log_tensor(0, {elements, dtype::int8, 2, sizes, strides}) == flatring::status::ok);
  const int negative[] = {-1};
  CHECK(trace.log_tensor(0, {elements, dtype::int8, 1, negative}) ==
        flatring::status::invalid_argument);
}
