add_languages('c', native: false)

c_platform_dep = declare_dependency(sources: files('tracing.cpp', 'platform.cpp'),
  include_directories: include_directories('.'), dependencies: board_dep)

executable('c_firmware', 'main.c', dependencies: c_platform_dep, override_options: 'c_std=c99')
