sources = files('capture_file.cpp', 'files.cpp', 'link.cpp', 'output_folder.cpp')

is_windows = host_machine.system() == 'windows'
foreach name : ['file_calls', 'link_calls', 'memory', 'process', 'terminal']
  sources += files((is_windows ? 'windows' : 'posix') / name + '.cpp')
endforeach

assert(compiler.has_header('asio/version.hpp'), what_to_install)
if is_windows
  libraries = [compiler.find_library('ws2_32'), compiler.find_library('mswsock')]
else
  libraries = [dependency('threads')]
endif
