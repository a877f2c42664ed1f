// SPDX-License-Identifier: MIT
//
// Configures libelf for Windows. flatring hands it bytes in memory, never a file descriptor, so the
// POSIX calls that Windows lacks are not reached, and here they only fail.
#pragma once

#define HAVE_DECL_MEMPCPY 1
#define HAVE_ERROR_H 1
#define HAVE_GCC_STRUCT 1

#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#define bswap_16 __builtin_bswap16
#define bswap_32 __builtin_bswap32
#define bswap_64 __builtin_bswap64
#define dgettext(domain, text) (text)

#define MAP_FAILED ((void*)-1)
#define mmap(...) MAP_FAILED
#define munmap(...) (-1)
#define fcntl(...) (-1)
#define pread(...) (-1)
#define pwrite(...) (-1)

// The layout of an archive, which libelf tells from an ELF file.
#define ARMAG "!<arch>\n"
#define SARMAG 8
#define ARFMAG "`\n"
struct ar_hdr {
  char ar_name[16], ar_date[12], ar_uid[6], ar_gid[6], ar_mode[8], ar_size[10], ar_fmag[2];
};

#include <eu-config.h>
