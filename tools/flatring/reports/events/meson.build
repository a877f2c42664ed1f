sources = files('event_list.cpp')
