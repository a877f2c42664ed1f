// SPDX-License-Identifier: MIT
//
// Room for arrays with one element for each event.
#pragma once

#include <cstddef>
#include <vector>

namespace flatring::host {

// A hint, which the system may ignore. It covers only the whole huge pages inside the range.
void prefer_huge_pages(void* start, size_t bytes);

// With small pages, faults take a third of the time of a large summary.
template <class Element>
void reserve_large(std::vector<Element>& elements, size_t count) {
  elements.reserve(count);
  prefer_huge_pages(elements.data(), elements.capacity() * sizeof(Element));
}

}  // namespace flatring::host
