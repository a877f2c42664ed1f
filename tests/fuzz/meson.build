# `run` sets up a build in which the whole host library has the sanitizers and libFuzzer's hooks.
foreach name : ['text', 'etdump', 'image', 'stream', 'side_files', 'database']
  executable(name, name + '_fuzzer.cpp', dependencies: host_dep, link_args: '-fsanitize=fuzzer',
    override_options: host_options)
endforeach
