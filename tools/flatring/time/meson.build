sources = files('clock_map.cpp', 'clock_steps.cpp', 'clock_stops.cpp', 'examination.cpp',
  'lanes.cpp', 'nesting.cpp', 'run_extents.cpp', 'schedule.cpp', 'sync_marks.cpp',
  'timeline.cpp', 'whereabouts.cpp')
