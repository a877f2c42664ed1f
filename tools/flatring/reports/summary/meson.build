sources = files('durations.cpp', 'tally.cpp',
  'answer.cpp', 'breakdown.cpp', 'counters.cpp', 'findings.cpp', 'json.cpp', 'memory.cpp',
  'series.cpp', 'span_rows.cpp', 'summary.cpp', 'tensor_rows.cpp', 'tasks.cpp', 'tasks_text.cpp', 'text.cpp')
