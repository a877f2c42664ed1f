// SPDX-License-Identifier: MIT
//
// Schema 3.0.0 of AMD's rocpd databases, as SQL.
#pragma once

#include <string>
#include <string_view>

namespace flatring::host::rocpd {

// As in rocpd_region_<guid>.
std::string table_name(std::string_view table, std::string_view guid);

// Creates the 20 tables of one capture, fills its metadata, and gives each table a view without
// the guid. The guid holds only letters and digits.
//
// The tables that grow with the events have no types or constraints until closing_statements():
// checking those takes a quarter of SQLite's time. Whoever fills them must get both right.
std::string opening_statements(std::string_view guid);
std::string closing_statements(std::string_view guid);

// Creates kernels, regions and the other views that join those.
const std::string& view_statements();

}  // namespace flatring::host::rocpd
