project('flatring', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++17', 'warning_level=3', 'buildtype=release'])

flatring_dep = declare_dependency(include_directories: include_directories('include'))
meson.override_dependency('flatring', flatring_dep)

if meson.is_subproject()
  subdir_done()
endif

install_subdir('include/flatring', install_dir: get_option('includedir'))

if not meson.is_cross_build()
  subdir('tools/flatring')
endif
subdir('examples')
subdir('tests')
