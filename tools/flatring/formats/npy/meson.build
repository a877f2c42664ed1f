sources = files(
  'export.cpp',
  'read_array.cpp',
  'read_folder.cpp',
  'write.cpp',
)
