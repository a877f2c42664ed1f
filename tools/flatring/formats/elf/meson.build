sources = files(
  'elf.cpp',
)

libraries = [dependency('libelf', not_found_message: what_to_install)]
