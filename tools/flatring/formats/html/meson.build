sources = files(
  'export.cpp',
  'html.cpp',
  'timeline_data.cpp',
)

subdir('page')
