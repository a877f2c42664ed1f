sources = files('etrecord.cpp', 'etrecord_file.cpp', 'macs.cpp', 'pte.cpp', 'pte_program.cpp',
  'zip_archive.cpp')
libraries = [dependency('minizip')]

sources += custom_target(input: 'pte.fbs', output: 'pte_generated.h', command: flatc)
