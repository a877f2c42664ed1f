// SPDX-License-Identifier: MIT
//
// The adapter includes this path too.
#pragma once

#include "../micro_interpreter.h"
