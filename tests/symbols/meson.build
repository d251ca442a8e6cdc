# The tests compile their own programs, and need sampled stacks.
if libdw_dep.found() and preload_modules.length() > 0 and has_stacks
  symbols_env = python_test_env
  symbols_env.append('PYTHONPATH', meson.project_source_root() / 'tests' / 'preload')

  foreach name : ['builds', 'interpreters', 'languages', 'symbolize']
    test(name, find_program('test-@0@.py'.format(name)),
      args: [preload_test_args, libiberty_dep.found().to_string(), without_perf],
      depends: preload_modules,
      env: symbols_env,
      protocol: 'tap',
      suite: 'symbols',
      timeout: 600,
    )
  endforeach
endif
