sources = files(
  'load.cpp',
  'pick.cpp',
  'search.cpp',
  'search_bytes.cpp',
)
