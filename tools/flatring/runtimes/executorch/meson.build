sources = files('etrecord.cpp', 'etrecord_file.cpp', 'macs.cpp', 'pte.cpp', 'pte_program.cpp')
libraries = [dependency('libzip')]

sources += custom_target(input: 'pte.fbs', output: 'pte_generated.h', command: flatc)
