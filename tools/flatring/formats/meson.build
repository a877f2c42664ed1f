sources = files('haystack.cpp', 'load.cpp', 'pick.cpp', 'recording.cpp', 'registry.cpp')
