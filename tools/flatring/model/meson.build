sources = files('elements.cpp', 'health.cpp', 'logged_tensors.cpp', 'origins.cpp',
  'properties.cpp', 'runs.cpp', 'statistics.cpp',
  'slow_link.cpp', 'tensor_statistics.cpp', 'trace.cpp', 'verdict.cpp')
