// SPDX-License-Identifier: MIT
//
// All of the device library but the ports and the adapters. What is not used costs nothing.
#pragma once

#include "config.hpp"
#include "etdump.hpp"
#include "macros.hpp"
#include "snapshot.hpp"
#include "storage.hpp"
#include "stream.hpp"
#include "tracer.hpp"
