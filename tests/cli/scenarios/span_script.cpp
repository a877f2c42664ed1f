// SPDX-License-Identifier: MIT
//
// Records what a script on standard input says, on a clock that only the script moves, and writes
// the RAM image, or else the pieces that the script sends. It prints where each of those ends.
// span_script.py writes the scripts.
//
// Usage: span_script FILE drop|overwrite|bare|digest|statistics|packed EVENT_BYTES CLOCK_HZ
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <flatring/flatring.hpp>
#include <flatring/stream.hpp>
#include <map>
#include <string>
#include <vector>

namespace {

struct scripted_port {
  static inline uint64_t time = 0;
  static uint64_t now() noexcept { return time; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

template <flatring::when_full Overflow, size_t TensorBytes, bool Digests = false>
struct config : flatring::default_config {
  using port = scripted_port;
  static constexpr auto overflow = Overflow;
  static constexpr size_t tensor_bytes = TensorBytes;
  static constexpr bool tensor_digests = Digests;
  static constexpr size_t max_names = 64;
  static constexpr size_t max_descriptions = 8;
  static constexpr size_t max_open_spans = 4;
  static constexpr size_t max_clock_changes = 4;
  static constexpr size_t max_sync_marks = 4;
  static constexpr size_t max_nested_interrupts = 3;
};

struct folding_config : config<flatring::when_full::overwrite_oldest, 0> {
  static constexpr size_t max_names = 8;
  static constexpr size_t max_statistics = 12;
  static constexpr size_t worst_run_bytes = 640;
};

struct packed_config : config<flatring::when_full::drop_newest, 256> {
  static constexpr size_t stream_sites = 16;
};

// A line is an action, a name in hex after an "x", and six numbers.
struct step {
  std::string action;
  std::string name;
  uint64_t numbers[6] = {};

  bool read() {
    char word[32];
    char hex[512];
    if (std::scanf("%31s %511s", word, hex) != 2) return false;
    action = word;
    name.clear();
    for (const char* digits = hex + 1; digits[0] != 0 && digits[1] != 0; digits += 2) {
      name += static_cast<char>(std::stoi(std::string(digits, 2), nullptr, 16));
    }
    for (uint64_t& number : numbers) {
      if (std::scanf("%" SCNu64, &number) != 1) return false;
    }
    return true;
  }

  uint32_t small(size_t index) const { return static_cast<uint32_t>(numbers[index]); }
  int32_t id(size_t index) const { return static_cast<int32_t>(numbers[index]); }
};

template <class Config>
class player {
 public:
  bool record(const char* path, size_t event_bytes, uint64_t hz) {
    const size_t size = sizeof(flatring::storage<Config>) - Config::event_bytes + event_bytes;
    std::vector<uint64_t> memory(size / sizeof(uint64_t));
    trace_.attach(memory.data(), size, hz);
    for (step next; next.read();) {
      if (play_way_out(next, memory, hz)) continue;
      if (!play_span(next) && !play_system(next) && !play_clock(next) && !play_task(next))
        return false;
    }
    std::FILE* file = std::fopen(path, "wb");
    if (file == nullptr) return false;
    const bool written = dumps_.empty() ? std::fwrite(memory.data(), size, 1, file) == 1
                                        : std::fwrite(dumps_.data(), dumps_.size(), 1, file) == 1;
    return std::fclose(file) == 0 && written;
  }

 private:
  bool play_way_out(const step& next, std::vector<uint64_t>& memory, uint64_t hz) {
    const auto send = [this](const uint8_t* bytes, size_t size) {
      dumps_.insert(dumps_.end(), bytes, bytes + size);
    };
    const size_t size = memory.size() * sizeof(uint64_t);
    const size_t before = dumps_.size();
    if (next.action == "dump") {
      if (!flatring::write_etdump(trace_, send, send).ok()) return false;
    } else if (next.action == "image") {
      send(reinterpret_cast<const uint8_t*>(memory.data()), size);
    } else if (next.action == "drain" || next.action == "flush") {
      if (next.action == "flush") stream_.flush();
      size_t room = next.numbers[0] != 0 ? next.numbers[0] : SIZE_MAX;  // of the link, in bytes
      static_cast<void>(stream_.drain(trace_, [&](const uint8_t* bytes, size_t count) {
        count = std::min(count, room);
        room -= count;
        send(bytes, count);
        return count;
      }));
    } else if (next.action == "freeze") {
      trace_.freeze();
    } else if (next.action == "fold") {
      if constexpr (Config::max_statistics != 0) trace_.fold();
    } else if (next.action == "resume") {
      trace_.resume();
    } else if (next.action == "reboot") {
      trace_.attach(memory.data(), size, hz);
    } else {
      return false;
    }
    if (dumps_.size() != before) std::printf("%zu\n", dumps_.size());
    return true;
  }

  bool play_span(const step& next) {
    const char* const name = next.name.c_str();
    const uint64_t* const numbers = next.numbers;
    if (next.action == "run") {
      trace_.begin_run(name);
    } else if (next.action == "task") {
      trace_.set_task(static_cast<uint16_t>(numbers[0]));
    } else if (next.action == "begin") {
      spans_[numbers[0]] = trace_.begin_span(name, next.id(1));
    } else if (next.action == "end") {
      trace_.end_span(spans_[numbers[0]]);
    } else if (next.action == "end_as_delegate") {
      trace_.end_delegate(spans_[numbers[0]]);
    } else if (next.action == "region") {
      trace_.log_region(name, {}, numbers[0], numbers[1]);
    } else if (next.action == "delegate") {
      trace_.log_delegate(name, numbers[0], numbers[1], next.id(2));
    } else if (next.action == "tensor") {
      const std::vector<uint8_t> elements(numbers[0]);
      const auto type = static_cast<flatring::dtype>(numbers[1]);
      trace_.log_tensor(0, flatring::tensor(elements.data(), type, {next.id(0)}));
    } else {
      return false;
    }
    return true;
  }

  bool play_system(const step& next) {
    const char* const name = next.name.c_str();
    const uint64_t* const numbers = next.numbers;
    if (next.action == "counter") {
      counters_.emplace_back(trace_.intern(name), next.id(0));
    } else if (next.action == "dispatch") {
      flatring::kernel_dispatch work;
      work.kernel = name;
      work.agent = next.small(2);
      work.counters = {counters_.data(), counters_.size()};
      trace_.log_dispatch(work, numbers[0], numbers[1]);
      counters_.clear();
    } else if (next.action == "copy") {
      trace_.log_copy({name, numbers[2], 0, 1}, numbers[0], numbers[1]);
    } else if (next.action == "allocator") {
      allocators_[next.name] = trace_.add_allocator(name);
    } else if (next.action == "allocate") {
      trace_.log_allocation(allocators_[next.name], numbers[0]);
    } else if (next.action == "allocate_at") {
      trace_.log_allocation(allocators_[next.name], numbers[0], numbers[1], numbers[2]);
    } else if (next.action == "free") {
      trace_.log_free(allocators_[next.name], numbers[0], numbers[1]);
    } else {
      return false;
    }
    return true;
  }

  bool play_task(const step& next) {
    const char* const name = next.name.c_str();
    const auto task = static_cast<uint16_t>(next.numbers[0]);
    if (next.action == "enter") {
      trace_.enter_interrupt(name, next.small(0));
    } else if (next.action == "leave") {
      trace_.leave_interrupt(next.small(0));
    } else if (next.action == "created") {
      trace_.task_created(task, name, next.id(1));
    } else if (next.action == "ended") {
      trace_.task_ended(task);
    } else if (next.action == "idle") {
      trace_.task_is_idle(task);
    } else if (next.action == "ready") {
      trace_.task_ready(task);
    } else if (next.action == "blocked") {
      trace_.task_blocked(task,
                          next.name.empty() ? flatring::event_name() : flatring::event_name(name),
                          next.id(1));
    } else if (next.action == "stack") {
      trace_.log_stack_headroom(task, next.small(1));
    } else if (next.action == "fault") {
      trace_.log_fault({next.numbers[0], next.numbers[1], next.small(2)});
    } else {
      return false;
    }
    return true;
  }

  bool play_clock(const step& next) {
    const uint64_t* const numbers = next.numbers;
    if (next.action == "at") {
      scripted_port::time = numbers[0];
    } else if (next.action == "rate") {
      trace_.change_clock(numbers[0]);
    } else if (next.action == "sleep") {
      trace_.log_sleep(numbers[0]);
    } else if (next.action == "agent") {
      trace_.describe_agent(next.small(0), next.name.c_str(), flatring::agent_kind::npu,
                            numbers[1]);
    } else if (next.action == "sync_agent") {
      trace_.sync_agent(next.small(0), numbers[1]);
    } else if (next.action == "sync_cores") {
      trace_.sync_cores(next.small(0));
    } else {
      return false;
    }
    return true;
  }

  flatring::tracer<Config> trace_;
  flatring::stream<Config> stream_;
  std::vector<uint8_t> dumps_;  // if there are any, they are the capture
  std::map<uint64_t, typename flatring::tracer<Config>::span> spans_;
  std::map<std::string, flatring::allocator> allocators_;
  std::vector<flatring::argument> counters_;
};

template <class Config>
int play(char** arguments) {
  player<Config> script;
  return script.record(arguments[1], std::stoul(arguments[3]), std::stoull(arguments[4])) ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  using flatring::when_full;
  if (count != 5) return 2;
  const std::string mode = arguments[2];
  if (mode == "drop") return play<config<when_full::drop_newest, 256>>(arguments);
  if (mode == "overwrite") return play<config<when_full::overwrite_oldest, 96>>(arguments);
  if (mode == "statistics") return play<folding_config>(arguments);
  if (mode == "packed") return play<packed_config>(arguments);
  if (mode == "digest") return play<config<when_full::drop_newest, 0, true>>(arguments);
  return play<config<when_full::drop_newest, 0>>(arguments);
}
