# These need a build that was set up with sanitized.ini.
foreach name : ['text', 'etdump', 'image', 'stream', 'side_files', 'database', 'tflite', 'etrecord']
  executable(name, name + '_fuzzer.cpp', dependencies: host_dep, link_args: '-fsanitize=fuzzer',
    override_options: host_options)
endforeach
