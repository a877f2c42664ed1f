// SPDX-License-Identifier: MIT
#include "model/properties.hpp"

#include <concepts>

#include "model/elements.hpp"
#include "model/event_fields.hpp"

namespace flatring::host {
namespace {

// Takes the calls of a json_writer.
class collector {
 public:
  void field(std::string_view name, std::signed_integral auto number) {
    add(name, int64_t{number});
  }
  void field(std::string_view name, std::unsigned_integral auto number) {
    add(name, uint64_t{number});
  }
  void field(std::string_view name, bool flag) { add(name, flag); }
  void field(std::string_view name, double number) { add(name, number); }
  void field(std::string_view name, const char* text) { add(name, std::string(text)); }
  void field(std::string_view name, std::string_view text) {
    if (!in_array_ || name != "data") add(name, std::string(text));
  }

  collector& key(std::string_view name) {
    key_ = name;
    return *this;
  }
  void object(auto write_fields) {
    ++depth_;
    write_fields();
    --depth_;
  }
  void array(auto write_items) {
    in_array_ = true;
    write_items();
    in_array_ = false;
  }
  void values(const auto& range) { add(key_, shape_text({range.begin(), range.end()})); }

  std::vector<property> list;

 private:
  void add(std::string_view name, auto value) {
    list.push_back({std::string(name), std::move(value), depth_ != 0});
  }

  std::string key_;
  size_t depth_ = 0;
  bool in_array_ = false;
};

}  // namespace

std::string property::text() const {
  return std::visit([](const auto& content) { return fmt::format("{}", content); }, value);
}

std::vector<property> properties_of(const trace& source, const event& item) {
  collector out;
  event_fields(out, source, 0).write(item);
  return std::move(out.list);
}

}  // namespace flatring::host
