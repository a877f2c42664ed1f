sources = files('device_entries.cpp', 'export.cpp', 'input.cpp', 'inspector_values.cpp',
  'packing.cpp', 'read.cpp', 'search.cpp', 'shown_tables.cpp', 'supplement.cpp', 'wraps.cpp',
  'write.cpp')

etdump_schema = custom_target(input: 'etdump.fbs', output: 'etdump_generated.h', command: flatc)
sources += etdump_schema
