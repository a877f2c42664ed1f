sources = files('clock_map.cpp', 'lanes.cpp', 'nesting.cpp', 'timeline.cpp', 'whereabouts.cpp')
