sources = files('findings.cpp', 'table.cpp', 'tally.cpp', 'text.cpp')
