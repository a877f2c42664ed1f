sources = files('tally.cpp', 'text.cpp')
