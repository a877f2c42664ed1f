sources = files(
  'elf.cpp',
)
