if board_name == 'microbit'  # 16 KiB of RAM cannot hold the network
  subdir_done()
endif

kernels = static_library('spotter_kernels', 'kernels.cpp')

variants = {
  'keyword_spotter': [],
  'keyword_spotter_digests': ['-DSPOTTER_DIGESTS'],
  'keyword_spotter_rounding_bug': ['-DSPOTTER_DIGESTS', '-DSPOTTER_TRUNCATING_LAYER=5'],
  'keyword_spotter_slow': ['-DSPOTTER_SLOW_LAYER=4'],
}
foreach name, switches : variants
  executable(name, 'main.cpp', 'backend.cpp', cpp_args: switches, link_with: kernels,
    dependencies: board_dep, build_by_default: name == 'keyword_spotter')
endforeach
