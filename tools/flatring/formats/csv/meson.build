sources = files(
  'csv.cpp',
)
