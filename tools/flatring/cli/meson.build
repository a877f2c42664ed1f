sources = files('check.cpp',
  'compare.cpp', 'diff.cpp', 'events.cpp', 'explain.cpp', 'export.cpp', 'listen.cpp', 'query.cpp',
  'summary.cpp')
