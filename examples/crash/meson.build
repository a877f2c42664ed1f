if not board_has_interrupts
  subdir_done()
endif

executable('crash', 'crash.cpp', dependencies: board_dep)
executable('after_reset', 'after_reset.cpp', dependencies: board_dep)
