sources = files('etrecord.cpp', 'etrecord_file.cpp', 'macs.cpp', 'pte.cpp', 'pte_program.cpp',
  'zip_archive.cpp')
libraries = [dependency('minizip', not_found_message: what_to_install)]

sources += custom_target(input: 'pte.fbs', output: 'pte_generated.h', command: flatc)
