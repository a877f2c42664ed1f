// SPDX-License-Identifier: MIT
//
// The Windows API, and its handles.
#pragma once

#include <io.h>
#include <windows.h>

#include <cstdio>
#include <memory>
#include <system_error>

namespace flatring::host {

struct handle_closer {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using owned_handle = std::unique_ptr<void, handle_closer>;

// Null for both of the values by which Windows says that a call failed.
inline owned_handle own(HANDLE handle) {
  return owned_handle(handle != INVALID_HANDLE_VALUE ? handle : nullptr);
}

inline HANDLE handle_of(std::FILE* file) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));
}

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

}  // namespace flatring::host
