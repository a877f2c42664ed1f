sources = files('capture_file.cpp', 'files.cpp', 'link.cpp', 'output_folder.cpp')

is_windows = host_machine.system() == 'windows'
foreach name : ['file_calls', 'link_calls', 'memory', 'process', 'terminal']
  sources += files((is_windows ? 'windows' : 'posix') / name + '.cpp')
endforeach

assert(compiler.has_header('asio/version.hpp'), what_to_install)
if is_windows
  sources += files('windows/paths.cpp')
  utf8_paths = declare_dependency(
    link_args: '-Wl,--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_')
  libraries = [utf8_paths, compiler.find_library('ws2_32'), compiler.find_library('mswsock')]
else
  libraries = [dependency('threads')]
endif
