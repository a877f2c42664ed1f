sources = files('quantity.cpp',
  'sqlite.cpp', 'sqlite_rows.cpp', 'text.cpp', 'text_table.cpp', 'units.cpp')
