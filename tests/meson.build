if not meson.is_cross_build()
  subdir('unit')
  subdir('cli')
endif
subdir('target')
