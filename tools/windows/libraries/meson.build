# The libraries that flatring.exe needs and Debian does not package for MinGW, from their source
# packages. Each gets the pkg-config name that it has on Linux.
project('flatring-windows-libraries', 'c', 'cpp', default_options: ['warning_level=0'])

sources = get_option('sources')
pkgconfig = import('pkgconfig')
zlib = dependency('zlib')

foreach header_only : ['CLI11', 'RapidJSON', 'flatbuffers']
  pkgconfig.generate(name: header_only, description: header_only)
endforeach

pkgconfig.generate(static_library('fmt', sources / 'fmt/src/format.cc', install: true))

pkgconfig.generate(static_library('sqlite3', sources / 'sqlite/sqlite3.c', install: true,
  c_args: ['-DSQLITE_ENABLE_MATH_FUNCTIONS', '-DSQLITE_OMIT_LOAD_EXTENSION',
    '-DSQLITE_DEFAULT_MEMSTATUS=0']))
install_headers(sources / 'sqlite/sqlite3.h')

pkgconfig.generate(static_library('minizip', sources / 'minizip/unzip.c',
  sources / 'minizip/ioapi.c', dependencies: zlib, install: true))
install_headers(sources / 'minizip/unzip.h', sources / 'minizip/ioapi.h', subdir: 'minizip')

# Of libelf, the part that reads a file in memory. config.h here has what it needs of these headers.
foreach header : ['ar.h', 'byteswap.h', 'endian.h', 'error.h', 'libintl.h']
  configure_file(output: header, configuration: {})
endforeach
subdir('sys')
elf_sources = []
foreach name : [
  'elf32_fsize', 'elf32_getchdr', 'elf32_getphdr', 'elf32_getshdr', 'elf64_fsize', 'elf64_getchdr',
  'elf64_getphdr', 'elf64_getshdr', 'elf_begin', 'elf_compress', 'elf_end', 'elf_error',
  'elf_getdata', 'elf_getdata_rawchunk', 'elf_getphdrnum', 'elf_getscn', 'elf_getshdrnum',
  'elf_memory', 'elf_nextscn', 'elf_readall', 'elf_strptr', 'elf_version', 'gelf_fsize',
  'gelf_getchdr', 'gelf_getclass', 'gelf_getehdr', 'gelf_getnote', 'gelf_getphdr', 'gelf_getshdr',
  'gelf_getsym', 'gelf_xlate', 'elf32_xlatetof', 'elf64_xlatetof', 'gelf_xlatetof',
]
  elf_sources += sources / 'elfutils/libelf' / name + '.c'
endforeach
elf_types = ['-Duid_t=int', '-Dgid_t=int']  # libelf.h names them
elf = static_library('elf', elf_sources, dependencies: zlib, install: true,
  c_args: elf_types + ['-DHAVE_CONFIG_H',
    '-I' + sources / 'elfutils/lib', '-I' + sources / 'elfutils/libelf'])
pkgconfig.generate(elf, filebase: 'libelf', extra_cflags: elf_types)
foreach header : ['elf.h', 'gelf.h', 'libelf.h']
  install_headers(sources / 'elfutils/libelf' / header)
endforeach
