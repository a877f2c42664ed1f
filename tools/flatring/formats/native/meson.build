sources = files('frames.cpp', 'image.cpp', 'record_events.cpp', 'record_lookup.cpp',
  'records.cpp', 'search.cpp', 'stream.cpp', 'stream_sorter.cpp',
  'stream_tally.cpp')
