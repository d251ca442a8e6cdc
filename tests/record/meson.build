scripted_dep = declare_dependency(
  link_with: static_library('scripted', 'scripted.c', libflame_version_h,
    include_directories: root_inc,
    dependencies: libflame_deps,
  ),
  dependencies: libflame_static_dep,
)

foreach name : ['limits', 'loop', 'reference', 'scopes', 'threads', 'watcher']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: scripted_dep),
    suite: ['record'] + {'threads': ['threads'], 'scopes': ['port']}.get(name, []),
    kwargs: gtest_kwargs,
  )
endforeach

# The variables have an emulator stop at any instruction, as a CPU does.
if has_stacks
  unwinder_env = test_env
  unwinder_env.set('QEMU_SINGLESTEP', '1')
  unwinder_env.set('QEMU_ONE_INSN_PER_TB', '1')

  bound_env = unwinder_env
  bound_env.set('LD_BIND_NOW', '1')
  lazy_env = unwinder_env
  lazy_env.set('LD_BIND_NOT', '1')

  foreach level : ['0', '2']
    test_unwinder = executable('test-unwinder-O' + level, 'test-unwinder.c',
      dependencies: scripted_dep,
      override_options: 'optimization=' + level,
    )
    test('unwinder-O' + level, test_unwinder,
      suite: ['record', 'port'],
      kwargs: gtest_kwargs + {'env': bound_env},
    )
  endforeach

  test('unwinder-lazy', test_unwinder,
    suite: ['record', 'port'],
    kwargs: gtest_kwargs + {'env': lazy_env},
  )
endif

subject_sources = files('subject.c', 'subject-samples.c', 'subject-stalls.c', 'subject-workers.c')
subjects = [
  executable('subject', subject_sources, dependencies: [libflame_dep, threads_dep]),
  executable('subject-unoptimized', subject_sources,
    dependencies: [libflame_dep, threads_dep],
    override_options: ['optimization=0'],
  ),
  executable('dump', 'dump.c', dependencies: libflame_tools_dep),
  executable('host', 'host.c', dependencies: threads_dep),
  shared_module('plug-in', 'plug-in.c', dependencies: libflame_dep),
]

subject_env = python_test_env
subject_env.set('FLAME_TEST_HAS_STACKS', (libdw_dep.found() and has_stacks).to_string())

foreach name : ['launch', 'sampling', 'stalls', 'workers']
  test(name, find_program('test-@0@.py'.format(name)),
    depends: [subjects, without_perf],
    env: subject_env,
    protocol: 'tap',
    suite: 'record',
    timeout: 600,
  )
endforeach

# scripts/build-port gives the command that runs this build's programs.
port_runner = meson.get_external_property('runner', [])
if port_runner.length() > 0
  test('port', find_program('test-port.py'),
    args: port_runner,
    depends: [subjects[0], flame_cli],
    env: subject_env,
    protocol: 'tap',
    suite: 'port',
    timeout: 600,
  )
endif
