sources = files('harm.cpp', 'haystack.cpp', 'load.cpp', 'long_capture.cpp', 'long_stream.cpp',
  'console_text.cpp', 'live_reading.cpp', 'pick.cpp', 'recording.cpp', 'registry.cpp')
