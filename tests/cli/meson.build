# Each program in scenarios/ records with the device library and writes captures for the tests.
scenarios = []
foreach name : [
  'etdump_cases', 'every_kind', 'flight_recorder', 'sample_ring', 'span_script', 'sql_cases',
  'streams', 'tensor_script', 'timelines',
]
  scenarios += executable(name, 'scenarios' / name + '.cpp', dependencies: flatring_dep,
    override_options: 'optimization=0')
endforeach
