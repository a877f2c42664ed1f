sources = files(
  'export.cpp',
  'packets.cpp',
  'perfetto.cpp',
)
