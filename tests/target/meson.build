# Firmware that the Python tests of this folder run. Builds for every board, the host too.

executable('board_check', 'firmware/board_check.cpp', dependencies: board_dep)
