sources = files('check.cpp',
  'compare.cpp', 'diff.cpp', 'events.cpp', 'explain.cpp', 'export.cpp', 'listen.cpp', 'live_view.cpp', 'query.cpp',
  'summary.cpp')
