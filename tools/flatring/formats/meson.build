sources = files('harm.cpp', 'haystack.cpp', 'load.cpp', 'pick.cpp', 'recording.cpp', 'registry.cpp')
