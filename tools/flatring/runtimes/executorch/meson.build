sources = files('pte.cpp', 'pte_program.cpp')

sources += custom_target(input: 'pte.fbs', output: 'pte_generated.h', command: flatc)
