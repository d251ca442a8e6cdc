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

tour_env = python_test_env
tour_env.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / 'leaks.supp')

# Mesa leaks when it is probed. For later versions, with-display turns GL off.
if gtk_dep.version().version_compare('< 4.16')
  tour_env.set('GDK_DEBUG', 'gl-disable')
endif

test('tour', with_display,
  args: [
    files('test-tour.py'), flame_demo, mended_demo, flame_cli, walkthrough,
    libdw_dep.found() ? ['symbols'] : [],
  ],
  env: tour_env,
  protocol: 'tap',
  suite: 'demo',
  timeout: 600,
)
