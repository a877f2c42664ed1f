sources = files('event_list.cpp', 'span_table.cpp')
