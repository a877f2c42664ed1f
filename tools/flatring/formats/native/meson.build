sources = files(
  'frames.cpp',
  'image.cpp',
  'record_events.cpp',
  'record_lookup.cpp',
  'record_names.cpp',
  'records.cpp',
  'stream.cpp',
  'stream_search.cpp',
  'stream_tally.cpp',
)
