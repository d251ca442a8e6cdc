walkthrough = files('../../docs/finding-a-stall.md')

mended_demo = executable('mended-demo',
  custom_target(
    input: [walkthrough, '../../demo/demo-filters.c'],
    output: 'mended-filters.c',
    command: [find_program('apply-diff.py'), '@INPUT@'],
    capture: true,
  ),
  include_directories: '../../demo',
  link_whole: flame_demo_core,
  dependencies: flame_demo_deps,
)

test('tour', with_display,
  args: [
    files('test-tour.py'), flame_demo, mended_demo, flame_cli, walkthrough,
    libdw_dep.found() ? ['symbols'] : [],
  ],
  env: python_test_env,
  protocol: 'tap',
  suite: 'demo',
  timeout: 600,
)
