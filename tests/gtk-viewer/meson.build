test('layout',
  executable('test-layout', 'test-layout.c',
    dependencies: [flame_layout_dep, libflame_tools_dep, test_profile_dep],
  ),
  suite: 'gtk',
  kwargs: gtest_kwargs,
)

panel_fixture_dep = declare_dependency(
  link_with: static_library('panel-fixture', 'panel-fixture.c',
    dependencies: [libflame_dep, gtk_dep],
  ),
  dependencies: [libflame_gtk_static_dep, test_profile_dep],
)

# Each with what it links, and the value of FLAME_PROFILER.
window_tests = {
  'panel': [panel_fixture_dep, ''],
  'summary': [panel_fixture_dep, ''],
  'live': [panel_fixture_dep, '1'],
  'host': [panel_fixture_dep, '1'],
  'input': [panel_fixture_dep, '1'],
  'attach': [panel_fixture_dep, ''],
  'source': [declare_dependency(dependencies: panel_fixture_dep, compile_args: '-g'), '1'],
  'builder': [libflame_gtk_dep, ''],
  'viewer': [glib_dep, ''],
}

foreach name, needs : window_tests
  env = test_env
  env.set('FLAME_PROFILER', needs[1])
  env.set('FLAME_VIEWER', flame_viewer.full_path())
  env.set('GTK_A11Y', 'test')

  test(name, with_display,
    args: [executable('test-' + name, 'test-' + name + '.c', dependencies: needs[0]), '--tap'],
    depends: flame_viewer,
    env: env,
    protocol: 'tap',
    suite: 'gtk',
    timeout: 300,
  )
endforeach
