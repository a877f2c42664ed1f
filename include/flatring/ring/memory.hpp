// SPDX-License-Identifier: MIT
//
// Programs may include this path for the default of FLATRING_ENABLED. The library does not use it.
#pragma once

#include "../detail/compiler.hpp"
