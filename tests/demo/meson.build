test('tour', with_display,
  args: [files('test-tour.py'), flame_demo, flame_cli, libdw_dep.found() ? ['symbols'] : []],
  env: python_test_env,
  protocol: 'tap',
  suite: 'demo',
  timeout: 600,
)
