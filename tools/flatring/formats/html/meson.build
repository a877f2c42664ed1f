sources = files(
  'html.cpp',
  'timeline_data.cpp',
)

subdir('page')
