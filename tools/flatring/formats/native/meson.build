sources = files('boot.cpp', 'boot_reader.cpp', 'boot_sorter.cpp', 'losses.cpp',
  'record_batches.cpp', 'stream_follower.cpp',
  'clock_records.cpp', 'frames.cpp', 'frozen_image.cpp', 'image.cpp', 'page_times.cpp',
  'page_unpacker.cpp',
  'record_events.cpp', 'record_lookup.cpp',
  'records.cpp', 'settle_lifetime.cpp', 'stored_statistics.cpp',
  'search.cpp', 'stream.cpp', 'stream_sorter.cpp',
  'stream_tally.cpp', 'task_events.cpp',
  'task_numbers.cpp')
