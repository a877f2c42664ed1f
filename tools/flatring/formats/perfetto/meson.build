sources = files('packets.cpp', 'perfetto.cpp')
