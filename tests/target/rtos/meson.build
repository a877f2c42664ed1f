# The FreeRTOS hooks under a kernel of the tests' own, at -Os as firmware ships.

rtos_glue = static_library('rtos_glue', 'board_glue.cpp', dependencies: board_headers,
  override_options: 'optimization=s')
rtos_sources = ['firmware.c', 'kernel.c', board_name == 'riscv_virt' ? 'riscv.c' : 'cortex_m.c']

rtos_builds = {'rtos': [], 'rtos_stack': ['-DMEASURE_STACK', '-DRUNS=40']}
if board_name == 'mps2_an386'
  rtos_builds += {'rtos_minute': ['-DRUNS=1200']}
endif

foreach name, options : rtos_builds
  executable(name, rtos_sources, c_args: options, link_with: rtos_glue, dependencies: board_dep,
    override_options: ['c_std=c99', 'optimization=s'])
endforeach
