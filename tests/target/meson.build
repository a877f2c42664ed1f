# Firmware that the Python tests of this folder run. Builds for every board, the host too.

strict_warnings = import('fs').read('strict_warnings.txt').split()

executable('board_check', 'firmware/board_check.cpp', dependencies: board_dep)

if board_has_interrupts
  executable('long_run', 'firmware/long_run.cpp', cpp_args: strict_warnings,
    dependencies: board_dep)
elif board_name == 'host'
  executable('cached_writer', 'firmware/cached_writer.cpp', dependencies: board_dep)
endif

# Firmware ships at -Os as well as at the cross files' -O2, and that is other code.
levels = {'': [], '_for_size': ['optimization=s']}

# One suite for every board: under doctest on the host, and under harness.cpp on a target.
suite_sources = ['suite/events.cpp', 'suite/rings.cpp', 'suite/tuned_paths.cpp']
if meson.is_cross_build()
  foreach suffix, level : levels
    executable('device_suite' + suffix, suite_sources, 'suite/harness.cpp',
      cpp_args: strict_warnings, dependencies: board_dep, override_options: level)
  endforeach
else
  executable('device_suite', suite_sources, dependencies: [board_dep, doctest_dep],
    cpp_args: sanitizers, link_args: sanitizers, override_options: 'optimization=0')
endif

if board_has_interrupts
  foreach name : ['interrupt_sweep', 'fault_in_write', 'stepped_writer']
    foreach suffix, level : levels
      executable(name + suffix, 'firmware' / name + '.cpp', cpp_args: strict_warnings,
        dependencies: board_dep, override_options: level)
    endforeach
  endforeach
  executable('nothing_logged', 'firmware/nothing_logged.cpp', cpp_args: strict_warnings,
    dependencies: board_dep)
endif

if board_name == 'mps2_an386'
  executable('mishaps', 'firmware/mishaps.cpp', dependencies: board_dep)
endif

static_library('every_call', 'firmware/every_call.cpp', cpp_args: strict_warnings,
  dependencies: board_headers)
executable('running_image', 'firmware/running_image.cpp', dependencies: board_dep)

executable('c_calls', 'firmware/c_calls.c', dependencies: c_platform_dep,
  override_options: 'c_std=c99')

if board_name in ['microbit', 'mps2_an386', 'riscv_virt']
  subdir('rtos')
endif

if board_name == 'microbit'
  executable('c_system', 'firmware/c_system.c', 'firmware/c_system_tracing.cpp',
    '../../examples/c_firmware/platform.cpp', include_directories: '../../examples/c_firmware',
    dependencies: board_dep, override_options: ['c_std=c99', 'optimization=s'])
elif board_name == 'xtensa_sim'
  executable('xtensa_port', 'firmware/xtensa_port.cpp', dependencies: board_dep)
endif
