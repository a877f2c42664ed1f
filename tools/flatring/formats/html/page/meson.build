# The report's page, style and scripts become string constants of the command.
report_assets = configuration_data()
foreach name : ['page.html', 'style.css', 'common.js', 'tasks.js', 'timeline.js',
  'sections.js']
  report_assets.set(name.underscorify(), import('fs').read(name))
endforeach
configure_file(input: 'assets.hpp.in', output: 'assets.hpp', configuration: report_assets)
