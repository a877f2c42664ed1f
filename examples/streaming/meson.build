executable('streaming', 'streaming.cpp', dependencies: board_dep)
