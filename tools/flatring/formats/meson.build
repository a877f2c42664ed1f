sources = files('harm.cpp', 'haystack.cpp', 'load.cpp', 'long_capture.cpp', 'long_stream.cpp',
  'pick.cpp', 'recording.cpp', 'registry.cpp')
