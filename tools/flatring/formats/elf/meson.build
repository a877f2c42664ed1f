sources = files(
  'elf.cpp',
)

libraries = [dependency('libelf')]
