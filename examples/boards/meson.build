# Defines board_name and board_dep. A firmware is executable(NAME, ..., dependencies: board_dep).

board_name = meson.get_external_property('board', 'host')
board_has_interrupts = board_name not in ['host', 'hexagon', 'xtensa_sim']

bare_metal = ['common/bare_metal.cpp', 'common/run_program.cpp', 'common/semihosting.cpp']
board_sources = {
  'microbit': bare_metal + ['common/cortex_m.cpp', 'microbit/devices.cpp'],
  'mps2_an386': bare_metal + ['common/cortex_m.cpp', 'common/mps.cpp'],
  'mps3_an547': bare_metal + ['common/cortex_m.cpp', 'common/mps.cpp'],
  'riscv_virt': bare_metal + ['riscv_virt/devices.cpp'],
  'hexagon': ['common/hosted.cpp', 'common/run_program.cpp', 'hexagon/system_calls.cpp'],
  'xtensa_sim': ['common/hosted.cpp', 'common/run_program.cpp', 'xtensa_sim/division.cpp',
    'xtensa_sim/simulator_calls.cpp'],
  'host': ['common/hosted.cpp', 'host/files.cpp'],
}[board_name]

board_link_args = []
board_libraries = []
if board_has_interrupts
  board_link_args = [
    '-T' + meson.current_source_dir() / board_name / 'memory.ld',
    '-T' + meson.current_source_dir() / 'common/sections.ld',
    '-lgcc',
  ]
elif board_name == 'xtensa_sim'
  board_link_args = ['-T' + meson.current_source_dir() / 'xtensa_sim/memory.ld', '-lgcc']
endif
if board_name != 'host'
  # Without -fno-builtin the compiler turns these loops into calls to themselves.
  board_libraries = static_library('memory_functions', 'common/memory_functions.cpp',
    cpp_args: '-fno-builtin')
endif

board_headers = declare_dependency(
  include_directories: include_directories('.', board_name),
  compile_args: '-DBOARD_' + board_name.to_upper(),
  dependencies: flatring_dep)

board_dep = declare_dependency(
  link_whole: static_library('board', 'common/output.cpp', board_sources,
    cpp_args: '-fno-builtin', dependencies: board_headers),
  link_with: board_libraries,
  link_args: board_link_args,
  dependencies: board_headers)
