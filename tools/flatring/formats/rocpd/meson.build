sources = files('query.cpp', 'read.cpp', 'read_catalog.cpp', 'read_foreign.cpp',
  'read_own.cpp', 'schema_tables.cpp', 'schema_views.cpp', 'shards.cpp', 'write.cpp',
  'write_catalog.cpp', 'write_events.cpp', 'write_extdata.cpp',
  'write_layers.cpp')
