// SPDX-License-Identifier: MIT
//
// Makes std::filesystem::path take a std::string for UTF-8, as it does on the other systems.
//
// MinGW's path::string() gives UTF-8, but its constructor widens each byte by itself, through
// std::codecvt<wchar_t, char>::do_in(), and msvcrt has no locale that changes this. The linker
// calls this function in that one's place (see meson.build), so no conversion in the host can be
// missed.
#include <locale>

#include "platform/windows/handles.hpp"

namespace flatring::host {

std::codecvt_base::result widen_utf8(
    const void* facet, std::mbstate_t& state, const char* from, const char* from_end,
    const char*& from_next, wchar_t* to, wchar_t* to_end,
    wchar_t*& to_next) __asm__("__wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_");

std::codecvt_base::result widen_utf8(const void* /*facet*/, std::mbstate_t& /*state*/,
                                     const char* from, const char* from_end, const char*& from_next,
                                     wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
  const int count = MultiByteToWideChar(CP_UTF8, 0, from, static_cast<int>(from_end - from), to,
                                        static_cast<int>(to_end - to));
  from_next = count != 0 ? from_end : from;
  to_next = to + count;
  return from_next == from_end ? std::codecvt_base::ok : std::codecvt_base::error;
}

}  // namespace flatring::host
