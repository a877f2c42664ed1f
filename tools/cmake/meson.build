# Installs the package that CMake's find_package() reads.
package_dir = get_option('datadir') / 'flatring/cmake'
to_prefix = '.'
foreach part : package_dir.split('/')
  to_prefix = to_prefix / '..'
endforeach

includedir = get_option('includedir')
if import('fs').is_absolute(package_dir)
  includedir = get_option('prefix') / includedir
endif

foreach name : ['flatringConfig.cmake', 'flatringConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@', install_dir: package_dir,
    configuration: {
      'version': meson.project_version(),
      'to_prefix': to_prefix,
      'includedir': includedir,
    })
endforeach
