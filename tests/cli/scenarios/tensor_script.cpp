// SPDX-License-Identifier: MIT
//
// Logs the tensors that a script lists, and writes a RAM image. ../tensor_script.py writes the
// scripts. Usage: tensor_script whole|digest|shape SCRIPT IMAGE
#include <algorithm>
#include <cstdio>
#include <flatring/flatring.hpp>
#include <flatring/ports/host.hpp>
#include <fstream>
#include <string>
#include <vector>

namespace {

template <size_t TensorBytes, bool Digests>
struct config : flatring::default_config {
  using port = flatring::ports::host;
  static constexpr size_t event_bytes = 65536;
  static constexpr size_t tensor_bytes = TensorBytes;
  static constexpr bool tensor_digests = Digests;
  static constexpr size_t max_names = 64;
};

template <class Value>
Value next(std::istream& script) {
  Value value{};
  script >> value;
  return value;
}

// Hex digits after an "x".
std::string next_bytes(std::istream& script) {
  const auto digits = next<std::string>(script);
  std::string bytes;
  for (size_t at = 1; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

template <class Tracer>
void log_tensor(Tracer& trace, std::istream& script) {
  flatring::origin from(next<int32_t>(script));
  const auto number = next<int32_t>(script);
  const std::string text = next_bytes(script);
  if (number != -1) from = from.in(number);
  if (!text.empty()) from = from.in(text.c_str());
  from = from.result(next<int32_t>(script));
  if (next<bool>(script)) from = from.program_output();

  const auto type = static_cast<flatring::dtype>(next<int>(script));
  const auto rank = next<size_t>(script);
  std::vector<int32_t> sizes_and_strides(2 * rank);
  for (int32_t& extent : sizes_and_strides) script >> extent;
  std::string unaligned = " " + next_bytes(script);
  flatring::tensor_view view(&unaligned[1], type, rank, sizes_and_strides.data(),
                             sizes_and_strides.data() + rank);
  script >> view.quantized >> view.scale >> view.zero_point;
  trace.log_tensor(from, view);
  std::fill(unaligned.begin(), unaligned.end(), '\x55');  // as the next layer would
}

template <class Config>
int record(const char* script_path, const char* image_path) {
  static flatring::storage<Config> memory;
  static flatring::tracer<Config> trace;
  trace.attach(memory, 1'000'000'000);
  std::ifstream script(script_path);
  for (std::string command; script >> command;) {
    if (command == "run") trace.begin_run("Execute");
    if (command == "tensor") log_tensor(trace, script);
    if (command == "scalar") {
      const auto from = flatring::origin(next<int32_t>(script)).program_output();
      trace.log_value(from, std::stod(next<std::string>(script)));
    }
    if (command == "span") {
      const std::string name = next_bytes(script);
      trace.end_span(trace.begin_span(name.c_str(), next<int32_t>(script)));
    }
  }
  std::ofstream image(image_path, std::ios::binary);
  image.write(reinterpret_cast<const char*>(&memory), sizeof memory);
  return script.eof() && image.flush() ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  const std::string mode = arguments[1];
  if (mode == "digest") return record<config<0, true>>(arguments[2], arguments[3]);
  if (mode == "shape") return record<config<0, false>>(arguments[2], arguments[3]);
  return record<config<1 << 20, false>>(arguments[2], arguments[3]);
}
