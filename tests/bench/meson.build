
bench_formats = executable('bench-formats', 'bench-formats.c',
  dependencies: [libflame_tools_dep, test_profile_dep, math_dep],
)
benchmark('formats', bench_formats, timeout: 600)

if yajl_dep.found()
  benchmark('import', find_program('bench-import.py'), args: [flame_cli, bench_formats], timeout: 600)
endif

sampled_formats = ['perf']
sampled_formats += yajl_dep.found() ? ['cpuprofile'] : []
sampled_formats += has_pprof ? ['pprof'] : []
sampled_env = []
sampled_peers = []
sampled_formats += sysprof_dep.found() ? ['sysprof'] : []
libsysprof_dep = dependency('sysprof-4', required: false)
if sysprof_dep.found() and libsysprof_dep.found()
  sampled_peers += executable('bench-sysprof', 'bench-sysprof.c',
    dependencies: [libsysprof_dep, sysprof_dep],
  )
  sampled_env += 'SYSPROF=' + sampled_peers[0].full_path()
endif
benchmark('samples', find_program('bench-samples.py'),
  args: [flame_cli, sampled_formats],
  env: sampled_env,
  depends: sampled_peers,
  timeout: 900,
)

benchmark('scope', find_program('bench-scope.py'),
  args: executable('bench-scope', 'bench-scope.c',
    c_args: '-DHAVE_SYSPROF=@0@'.format(sysprof_dep.found().to_int()),
    link_with: static_library('bench-traced', 'bench-traced.c', c_args: '-pg'),
    dependencies: [libflame_dep, sysprof_dep],
  ),
  timeout: 600,
)

if preload_modules.length() > 0
  bench_automatic = find_program('bench-automatic.py')
  benchmark('automatic', bench_automatic,
    args: [flame_cli, 'loop', executable('bench-automatic', 'bench-automatic.c', dependencies: glib_dep)],
    depends: preload_modules,
    timeout: 600,
  )

  benchmark('turns', bench_automatic,
    args: [flame_cli, 'turns', executable('bench-loop', 'bench-loop.c', dependencies: libflame_dep)],
    depends: preload_modules,
    timeout: 600,
  )
  benchmark('children', find_program('bench-children.py'), args: flame_cli, depends: preload_modules, timeout: 600)
  foreach name, wrapper : {'python': [], 'python-confined': without_perf}
    benchmark(name, bench_automatic,
      args: [flame_cli, 'python', files('bench-python.py'), wrapper],
      depends: preload_modules,
      timeout: 600,
    )
  endforeach

  bench_lists = gtk_dep.found() ? [executable('bench-list', 'bench-list.c', dependencies: gtk_dep)] : []
  benchmark('sampling', with_display,
    args: [
      files('bench-sampling.py'), flame_cli, without_perf,
      executable('bench-sampled', 'bench-sampled.c', dependencies: glib_dep),
      bench_lists,
    ],
    depends: preload_modules,
    timeout: 1200,
  )

  if gtk_dep.found()
    benchmark('automatic-gtk', with_display,
      args: [
        bench_automatic.full_path(), flame_cli, 'list',
        bench_lists,
      ],
      depends: preload_modules,
      timeout: 600,
    )
  endif
endif

if gtk_dep.found()
  benchmark('panel', with_display,
    args: executable('bench-panel', 'bench-panel.c', dependencies: panel_fixture_dep),
    env: ['FLAME_PROFILER=1', 'FLAME_PROFILER_MIN_DURATION=0'],
    timeout: 600,
  )
endif

benchmark('launch', find_program('bench-launch.py'),
  args: [
    executable('bench-launch-plain', 'bench-launch.c', libflame_version_h,
      c_args: '-DFLAME_DISABLE',
      include_directories: root_inc,
      dependencies: glib_dep,
    ),
    executable('bench-launch-linked', 'bench-launch.c', dependencies: libflame_dep),
    libflame,
  ],
)
