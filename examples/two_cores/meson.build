if not board_has_interrupts
  subdir_done()
endif

foreach core : ['sensor_core', 'inference_core']
  executable(core, core + '.cpp', dependencies: board_dep)
endforeach
