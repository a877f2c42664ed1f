// SPDX-License-Identifier: MIT
//
// Gathers what the scheduler did: each task's load and waits, and the rhythm of each interrupt.
#pragma once

#include <vector>

#include "reports/summary/summary.hpp"
#include "support/text_page.hpp"
#include "time/nesting.hpp"

namespace flatring::host {

// Adds the trace's rows to report.tasks and report.inversions. `turns` is who_ran().
void add_task_rows(summary& report, const timeline& axis, size_t trace_index, const schedule& plan,
                   const std::vector<turn>& turns);

// Adds its rows to report.interrupts.
void add_interrupt_rows(summary& report, const timeline& axis, size_t trace_index,
                        const nesting& tree);

// The sections of the summary's text that show these.
void add_task_sections(text_page& page, const timeline& axis, const summary& report);
void add_fault_section(text_page& page, const summary& report);

}  // namespace flatring::host
