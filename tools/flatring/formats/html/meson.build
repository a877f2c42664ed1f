sources = files(
  'html.cpp',
  'schedule_data.cpp', 'timeline_data.cpp',
)

subdir('page')
