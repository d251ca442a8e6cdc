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
    suite: name == 'threads' ? ['record', 'threads'] : 'record',
    kwargs: gtest_kwargs,
  )
endforeach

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
subject_env.set('FLAME_TEST_HAS_STACKS',
  (libdw_dep.found() and host_machine.cpu_family() == 'x86_64').to_string())

foreach name : ['launch', 'sampling', 'stalls', 'workers']
  test(name, find_program('test-@0@.py'.format(name)),
    depends: [subjects, without_perf],
    env: subject_env,
    protocol: 'tap',
    suite: 'record',
    timeout: 600,
  )
endforeach
