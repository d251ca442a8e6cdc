files_dep = declare_dependency(
  link_with: static_library('files', 'files.c', libflame_version_h,
    include_directories: root_inc,
    dependencies: glib_dep,
  ),
  dependencies: [libflame_static_dep, test_profile_dep],
)

format_tests = ['folded', 'native', 'output', 'perf', 'reading', 'round-trip']
format_tests += yajl_dep.found() ? ['cpuprofile', 'json-trees', 'trace'] : ['no-json']

optional_formats = has_pprof ? ['pprof'] : []
optional_formats += sysprof_dep.found() ? ['sysprof'] : []
format_tests += optional_formats

foreach name : format_tests
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: files_dep),
    suite: 'formats',
    kwargs: gtest_kwargs,
  )
endforeach

if yajl_dep.found()
  test('real-samplers', find_program('test-real-samplers.py'),
    args: [flame_cli, optional_formats, libdw_dep.found() ? ['libdw'] : []],
    env: python_test_env,
    protocol: 'tap',
    suite: ['formats', 'peers'],
    timeout: 600,
  )
  test('real-files', find_program('test-real-files.py'),
    args: [flame_cli, optional_formats],
    env: python_test_env,
    protocol: 'tap',
    suite: ['formats', 'peers'],
    timeout: 600,
  )
endif

subdir('writers')
