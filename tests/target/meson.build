# Firmware that the Python tests of this folder run. Builds for every board, the host too.

executable('board_check', 'firmware/board_check.cpp', dependencies: board_dep)

if board_has_interrupts
  executable('stepped_writer', 'firmware/stepped_writer.cpp', dependencies: board_dep)
elif board_name == 'host'
  executable('cached_writer', 'firmware/cached_writer.cpp', dependencies: board_dep)
endif
