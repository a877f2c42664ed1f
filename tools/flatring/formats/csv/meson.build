sources = files(
  'csv.cpp',
  'export.cpp',
)
