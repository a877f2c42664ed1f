# Firmware that the Python tests of this folder run. Builds for every board, the host too.

executable('board_check', 'firmware/board_check.cpp', dependencies: board_dep)

if board_has_interrupts
  executable('stepped_writer', 'firmware/stepped_writer.cpp', dependencies: board_dep)
elif board_name == 'host'
  executable('cached_writer', 'firmware/cached_writer.cpp', dependencies: board_dep)
endif

strict_warnings = import('fs').read('strict_warnings.txt').split()

# One suite for every board: under doctest on the host, and under harness.cpp on a target.
suite_sources = ['suite/events.cpp', 'suite/rings.cpp']
if meson.is_cross_build()
  executable('device_suite', suite_sources, 'suite/harness.cpp', cpp_args: strict_warnings,
    dependencies: board_dep)
else
  executable('device_suite', suite_sources, dependencies: [board_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers, override_options: 'optimization=0')
endif

if board_has_interrupts
  foreach name : ['interrupt_sweep', 'fault_in_write', 'nothing_logged']
    executable(name, 'firmware' / name + '.cpp', cpp_args: strict_warnings, dependencies: board_dep)
  endforeach
endif

static_library('every_call', 'firmware/every_call.cpp', cpp_args: strict_warnings,
  dependencies: board_headers)
executable('running_image', 'firmware/running_image.cpp', dependencies: board_dep)

executable('c_calls', 'firmware/c_calls.c', dependencies: c_platform_dep,
  override_options: 'c_std=c99')
