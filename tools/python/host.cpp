// SPDX-License-Identifier: MIT
//
// The module flatring._host: the host library and the commands' own options, for the Python files
// beside it. _host.pyi describes it. The work runs without the interpreter's lock.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>
#include <memory>
#include <new>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "formats/html/html.hpp"
#include "formats/long_capture.hpp"
#include "formats/npy/numpy_array.hpp"
#include "formats/npy/numpy_types.hpp"
#include "model/event_fields.hpp"
#include "reports/events/span_table.hpp"
#include "reports/summary/output.hpp"
#include "support/error.hpp"

namespace py = pybind11;

namespace flatring::host {
namespace {

// Runs `work`, which must not touch Python, and keeps what it says to the console.
auto recorded_in(transcript& said, auto work) {
  struct diversion {
    explicit diversion(transcript& target) { console_observer::diverted = &target; }
    ~diversion() { console_observer::diverted = nullptr; }
  };
  const py::gil_scoped_release unlocked;
  const diversion diverted(said);
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& problem) {
    throw error("{}", printable(problem.what()));
  }
}

void assign(const parameter_list& parameters, const py::dict& values) {
  for (const parameter& item : parameters) {
    const char* name = item.name.c_str();
    if (!values.contains(name)) continue;
    std::visit([&]<class Target>(Target* target) { *target = values[name].cast<Target>(); },
               item.target);
  }
}

// The array takes over the elements.
template <class Element>
py::array_t<Element> as_array(std::vector<Element>& elements) {
  auto* kept = new std::vector<Element>(std::move(elements));
  const py::capsule owner(kept, [](void* it) { delete static_cast<std::vector<Element>*>(it); });
  return py::array_t<Element>(static_cast<py::ssize_t>(kept->size()), kept->data(), owner);
}

struct capture_request {
  std::vector<std::string> paths;
  part_options part;
  capture_options options;

  parameter_list parameters() {
    parameter_list all = {{"CAPTURE", &paths, "Files to read"}};
    declare_part(part, all);
    declare_batch(options, all);
    options.declare(all);
    return all;
  }
};

class capture {
 public:
  capture(const py::dict& values, transcript& said) {
    capture_request request;
    assign(request.parameters(), values);
    passed_ = recorded_in(said, [&] {
      traces_ = load_part(request.paths, request.options, request.part, console).traces;
      axis_ = std::make_unique<timeline>(traces_);
      warn_about_health(traces_, console);
      console.warn_of_each(axis_->warnings());
      return request.options.outcome_for(traces_) == exit_code::done;
    });
  }

  bool passed() const { return passed_; }
  bool sound() const { return verdict_of(traces_).sound(); }
  std::string headline() const { return verdict_of(traces_).headline(); }

  std::string summary(transcript& said) const {
    return recorded_in(said, [&] { return summary_json(*axis_, summarize(*axis_, console)); });
  }

  std::string report(transcript& said) const {
    return recorded_in(said, [&] { return html_report(*axis_, console); });
  }

  py::tuple spans(transcript& said) const {
    span_table table = recorded_in(said, [&] { return tabulate_spans(*axis_, console); });
    py::dict columns;
    columns["run"] = as_array(table.run);
    columns["start"] = as_array(table.start);
    columns["duration"] = as_array(table.duration);
    columns["self"] = as_array(table.self);
    return py::make_tuple(columns, as_array(table.group), table.groups);
  }

  py::list tensors(transcript& said) const {
    py::list all;
    for (auto& [origin, array] : recorded_in(said, [&] { return described_arrays(); })) {
      all.append(
          py::make_tuple(origin, as_array(array.bytes), numpy_code(array.type), array.sizes));
    }
    return all;
  }

 private:
  std::vector<std::pair<std::string, numpy_array>> described_arrays() const {
    std::vector<std::pair<std::string, numpy_array>> found;
    for (const trace& source : traces_) {
      uint64_t left_out = 0;
      for (const logged_tensor& item : list_tensors(source)) {
        std::optional<numpy_array> array = as_numpy(*item.content);
        if (!array) {
          ++left_out;
          continue;
        }
        json_writer json;
        json.object([&] {
          json.field("source", source.source);
          write_tensor_fields(json, item);
        });
        found.emplace_back(json.text(), std::move(*array));
      }
      if (left_out == 0) continue;
      console.warn(fmt::format("{}: the list leaves out {} with only a digest or a shape.",
                               source.source, counted(left_out, "tensor")));
    }
    return found;
  }

  std::vector<trace> traces_;
  std::unique_ptr<const timeline> axis_;
  bool passed_ = false;
};

command command_named(const std::string& name) {
  const std::map<std::string, command (*)()> makers = {{"diff", diff_command},
                                                       {"compare", compare_command}};
  return makers.at(name)();
}

const char* type_name(bool*) { return "flag"; }
const char* type_name(std::string*) { return "text"; }
const char* type_name(std::vector<std::string>*) { return "texts"; }
const char* type_name(std::optional<double>*) { return "number"; }
const char* type_name(std::optional<uint64_t>*) { return "count"; }

py::list parameters_of(const std::string& name) {
  py::list rows;
  for (const parameter& item :
       name == "load" ? capture_request().parameters() : command_named(name).parameters) {
    const char* type = std::visit([](auto* target) { return type_name(target); }, item.target);
    rows.append(py::make_tuple(item.name, type, item.help));
  }
  return rows;
}

bool run_command(const std::string& name, const py::dict& values, transcript& said) {
  const command chosen = command_named(name);
  assign(chosen.parameters, values);
  return recorded_in(said, chosen.run) == exit_code::done;
}

}  // namespace
}  // namespace flatring::host

PYBIND11_MODULE(_host, module) {
  using namespace flatring::host;
  module.attr("version") = FLATRING_VERSION;
  py::register_local_exception<error>(module, "Refusal");
  py::class_<transcript>(module, "Transcript")
      .def(py::init<>())
      .def_readonly("output", &transcript::output)
      .def_readonly("warnings", &transcript::warnings)
      .def_readonly("notes", &transcript::notes);
  py::class_<capture>(module, "Capture")
      .def(py::init<const py::dict&, transcript&>())
      .def("passed", &capture::passed)
      .def("sound", &capture::sound)
      .def("headline", &capture::headline)
      .def("summary", &capture::summary)
      .def("report", &capture::report)
      .def("spans", &capture::spans)
      .def("tensors", &capture::tensors);
  module.def("parameters", parameters_of);
  module.def("run", run_command);
}
