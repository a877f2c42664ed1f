sources = files(
  'array.cpp',
  'base64.cpp',
  'json_log.cpp',
  'line_joiner.cpp', 'lines.cpp', 'long_log.cpp',
  'listing.cpp',
  'listing_reader.cpp',
  'row.cpp',
  'search.cpp',
  'text_form.cpp',
)
