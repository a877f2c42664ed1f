// SPDX-License-Identifier: MIT
//
// What an ETRecord says of each instruction. It is a zip file, of which only three kinds of JSON
// member are read. The others are pickles, which could run code, and are never opened.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/trace.hpp"

namespace flatring::host {

// By instruction. The labels have `origins`, in the order of the graph, and those of a delegate
// call also `backend` and `delegated`, by the delegate id as text.
using etrecord_method = std::map<int32_t, instruction_label>;

// By the method's name. Throws where the file is damaged, or past the limits of
// docs/reference/models.md.
std::map<std::string, etrecord_method> read_etrecord(byte_view file);

}  // namespace flatring::host
