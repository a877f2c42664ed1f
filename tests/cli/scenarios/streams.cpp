// SPDX-License-Identifier: MIT
//
// Streams to standard output. The argument names the scenario. Step N is a span with instruction N
// that lasts N % 7 + 1 ticks; where there are tensors, step N's has N % 50 * 9 + 1 bytes from N up.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <flatring/flatring.hpp>
#include <map>
#include <string_view>
#include <utility>

namespace {

struct manual_port {
  static constexpr bool counts_down = true;
  static inline uint32_t ticks = 0;
  static inline void (*interrupt)() = nullptr;  // runs whenever the lock is given back
  static uint32_t now() noexcept { return ~ticks; }
  static int lock() noexcept { return depth_++; }
  static void unlock(int before) noexcept {
    depth_ = before;
    if (depth_ != 0 || interrupt == nullptr) return;
    const auto handler = std::exchange(interrupt, nullptr);
    handler();
    interrupt = handler;
  }

 private:
  static inline int depth_ = 0;
};

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 1000;
  static constexpr size_t max_name_length = 600;
  static constexpr size_t max_open_spans = 2;
  static constexpr size_t max_clock_changes = 2;
  static constexpr size_t stream_repeat_frames = 20;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
flatring::stream<config> stream;
int32_t steps = 0;

void check(bool condition) {
  if (!condition) std::abort();
}

size_t write(const void* data, size_t size) { return std::fwrite(data, 1, size, stdout); }

void close_stream() {
  stream.flush();
  check(stream.drain(trace, write));
}

void step() {
  const int32_t number = steps++;
  const auto span = trace.begin_span(number % 2 == 0 ? FLATRING_NAME("even") : "odd", number);
  manual_port::ticks += static_cast<uint32_t>(number % 7 + 1);
  trace.end_span(span);
}

void take_steps(int count) {
  while (count-- != 0) step();
}

void step_with_tensor() {
  std::array<uint8_t, 450> bytes{};
  const int32_t number = steps;
  std::generate(bytes.begin(), bytes.end(),
                [next = number]() mutable { return static_cast<uint8_t>(next++); });
  step();
  trace.log_tensor(number, flatring::tensor(bytes.data(), {number % 50 * 9 + 1}));
}

template <class Sink>
void steady(Sink&& sink) {
  for (int round = 0; round != 100; ++round) {
    take_steps(6);
    while (!stream.drain(trace, sink)) {
    }
  }
  stream.flush();
  while (!stream.drain(trace, sink)) {
  }
}

// Takes nothing, then one, two and three bytes.
int trickle(const void* data, size_t size) {
  static size_t calls = 0;
  const size_t taken = write(data, std::min(size, calls++ % 4));
  return taken != 0 ? static_cast<int>(taken) : -1;
}

bool all_or_none(const void* data, size_t size) {
  static int calls = 0;
  return calls++ % 2 != 0 && write(data, size) == size;
}

// A model of an RTT channel in its default mode: a write that does not fit the buffer is refused
// whole. The probe empties the buffer at every 50th call.
template <size_t Bytes>
size_t small_channel(const void* data, size_t size) {
  static size_t calls = 0;
  static size_t used = 0;
  if (++calls % 50 == 0) used = 0;
  check(calls < 5'000'000);
  if (used + size >= Bytes) return 0;
  used += size;
  return write(data, size);
}

template <size_t Bytes>
void text_through_small_channel() {
  flatring::nonblocking_text_sink lines(small_channel<Bytes>);
  steady(lines);
  while (!lines.close()) {
  }
}

// Once it has shown that it has room for frames, it must get nothing but whole ones.
void large_channel() {
  check(stream.drain(trace, write));
  int calls = 0;
  steady([&](const uint8_t* data, size_t size) {
    check(data[0] == 0xFA && size == size_t{20} + data[6] + size_t{256} * data[7]);
    return ++calls % 7 == 0 && write(data, size) == size;
  });
}

void dma() {
  const auto transfer_all = [] {
    for (flatring::bytes_view part; (part = stream.peek(trace)).size != 0;) {
      stream.advance(write(part.data, std::min<size_t>(part.size, 100)));
    }
  };
  for (int round = 0; round != 100; ++round) {
    take_steps(6);
    transfer_all();
  }
  stream.flush();
  transfer_all();
}

// The sink dies in the middle of a page, and comes back 10,000 steps later.
void dead_sink() {
  check(stream.drain(trace, write));
  take_steps(5);
  size_t budget = 40;
  int calls = 0;
  const auto dying = [&](const void* data, size_t size) {
    ++calls;
    const size_t taken = write(data, std::min(size, budget));
    budget -= taken;
    return taken;
  };
  check(!stream.drain(trace, dying));
  for (int round = 0; round != 10'000; ++round) {
    calls = 0;
    step();
    check(!stream.drain(trace, dying) && calls == 1);
  }
  check(trace.count(flatring::status::ring_full) == 0);  // nothing was pinned
  stream.flush();
  while (!stream.drain(trace, trickle)) {
  }
}

void tensors() {
  for (int round = 0; round != 200; ++round) {
    step_with_tensor();
    check(stream.drain(trace, write));
  }
  close_stream();
}

// Bursts that wrap both rings strike between each two locked stretches of the stream.
void preempted() {
  for (int round = 0; round != 300; ++round) {
    step_with_tensor();
    manual_port::interrupt = [] {
      static uint32_t noise = 1;
      noise = noise * 1664525 + 1013904223;
      for (int left = noise >> 28 == 0 ? 20 : 0; left != 0; --left) step_with_tensor();
    };
    stream.drain(trace, write);
    manual_port::interrupt = nullptr;
  }
  close_stream();
  std::fprintf(stderr, "%d", steps);
}

void logging_sink() {
  const auto sink = [](const void* data, size_t size) {
    step();
    write(data, size);
  };
  for (int round = 0; round != 50; ++round) check(stream.drain(trace, sink));
  stream.flush();
  check(stream.drain(trace, sink));
  close_stream();
  std::fprintf(stderr, "%d", steps);
}

template <int Number = 0>
void log_literals() {
  alignas(4) static constexpr char text[] = {'n', '0' + Number / 100, '0' + Number / 10 % 10,
                                             '0' + Number % 10, 0};
  trace.log_instant(flatring::detail::name_access::literal(text), Number);
  if (Number % 20 == 0) stream.drain(trace, write);
  if constexpr (Number != 149) log_literals<Number + 1>();
}

void many_names() {
  log_literals();
  log_literals();
  std::array<char, 601> longest{};
  std::fill_n(longest.begin(), 600, 'x');
  trace.log_instant(longest.data());
  close_stream();
}

// Both records are overwritten before the sink wakes up.
void clock_changes() {
  trace.attach(memory, 100'000'000);
  check(stream.drain(trace, write));
  const auto span = trace.begin_span("across");
  manual_port::ticks += 1000;
  trace.change_clock(25'000'000);
  manual_port::ticks += 1000;
  const uint64_t awake_until = trace.now();
  trace.log_sleep(5'000'000);
  for (int count = 0; count != 500; ++count) trace.log_instant("noise");
  manual_port::ticks += 25;
  trace.log_span("before sleep", awake_until - 2000, awake_until - 25);
  trace.end_span(span);
  close_stream();
}

void attach_again() {
  take_steps(3);
  check(stream.drain(trace, write));
  trace.attach(memory, 1000);
  trace.log_instant("second");  // in the place that "odd" had in the catalog
  close_stream();
}

void beside_snapshot() {
  take_steps(3);
  {
    const flatring::snapshot<config> held(trace);
    check(!stream.drain(trace, write));
  }
  check(stream.drain(trace, write));
  take_steps(3);
  check(flatring::snapshot<config>(trace).consume());
  take_steps(3);
  close_stream();
}

void two_tracers() {
  static flatring::storage<config> other_memory;
  static flatring::tracer<config> other;
  static flatring::stream<config> other_stream;
  other.attach(other_memory, 1000);
  for (int32_t round = 0; round != 10; ++round) {
    step();
    other.log_instant("other", round);
    check(stream.drain(trace, write) && other_stream.drain(other, write));
  }
}

void frozen() {
  trace.begin_span(FLATRING_NAME("stuck"));
  take_steps(3);
  check(stream.drain(trace, write));
  trace.freeze();
  step();
  check(stream.drain(trace, write));
}

flatring::text_sink console([](const char* line) { std::puts(line); });

void text() {
  steady(console);
  console.close();
}

void text_flushed_often() {
  for (int round = 0; round != 100; ++round) {
    take_steps(6);
    check(stream.drain(trace, console));
    console.flush();
    std::printf("round %d done, ", round);
  }
}

struct packed_config : config {
  static constexpr size_t stream_sites = 8;
  static constexpr size_t stream_reset_frames = 2;
};

// Drains after every step. Instants and values stand for the other forms of record.
template <class Sink>
void packed(Sink&& sink) {
  static flatring::storage<packed_config> packed_memory;
  static flatring::tracer<packed_config> source;
  static flatring::stream<packed_config> packed_stream;
  source.attach(packed_memory, 1'000'000);
  for (int32_t number = 0; number != 3000; ++number) {
    const int32_t step = number % 6;
    if (number % 300 == 0) source.begin_run("block");
    if (number % 100 == 0) source.log_value(0, number);
    if (number % 50 == 0) source.log_instant("mark", number);
    const auto span = source.begin_span(step % 2 == 0 ? FLATRING_NAME("even") : "odd", step);
    manual_port::ticks += static_cast<uint32_t>(step + 1);
    source.end_span(span);
    check(packed_stream.drain(source, sink));
  }
  packed_stream.flush();
  check(packed_stream.drain(source, sink));
}

void packed_text() {
  packed(console);
  console.close();
}

void text_of_input() {
  for (int letter = 0; (letter = std::getchar()) != EOF;) console(&letter, 1);
  console.close();
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string_view, void (*)()> scenarios = {
      {"steady", [] { steady(write); }},
      {"trickle", [] { steady(trickle); }},
      {"all_or_none", [] { steady(all_or_none); }},
      {"channel_256", [] { steady(small_channel<256>); }},
      {"channel_16", [] { steady(small_channel<16>); }},
      {"text_channel_256", text_through_small_channel<256>},
      {"text_channel_16", text_through_small_channel<16>},
      {"large_channel", large_channel},
      {"dma", dma},
      {"dead_sink", dead_sink},
      {"tensors", tensors},
      {"preempted", preempted},
      {"logging_sink", logging_sink},
      {"many_names", many_names},
      {"clock_changes", clock_changes},
      {"attach_again", attach_again},
      {"beside_snapshot", beside_snapshot},
      {"two_tracers", two_tracers},
      {"frozen", frozen},
      {"packed", [] { packed(write); }},
      {"packed_text", packed_text},
      {"text", text},
      {"text_flushed_often", text_flushed_often},
      {"text_of_input", text_of_input}};
  if (count != 2) return 2;
  check(stream.drain(trace, write));  // detached
  trace.attach(memory, 1'000'000);
  scenarios.at(arguments[1])();
  return 0;
}
