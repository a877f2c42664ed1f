// SPDX-License-Identifier: MIT
//
// Where in a model's source an event comes from.
#pragma once

#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// `known` is the label of the event's instruction. A delegate's event has its own origins where the
// backend exported them, and otherwise those of the whole delegate call.
const std::vector<source_operator>& origins_of(const trace& source, const event& item,
                                               const instruction_label& known);

// What the model says of a kernel that ran at that instruction; empty where it says nothing.
instruction_label kernel_label(const trace& source, event item, int32_t chain, int32_t instruction);

// Their modules, each once, joined by ", ". Empty where all are at the top level.
std::string modules_of(const std::vector<source_operator>& origins);

// That of the first that has one.
std::string source_line_of(const std::vector<source_operator>& origins);

}  // namespace flatring::host
