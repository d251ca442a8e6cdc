
bench_formats = executable('bench-formats', 'bench-formats.c',
  dependencies: [libflame_dep, test_profile_dep, math_dep],
)
benchmark('formats', bench_formats, timeout: 600)

if yajl_dep.found()
  benchmark('import', find_program('bench-import.py'), args: [flame_cli, bench_formats], timeout: 600)
endif

sysprof_dep = dependency('sysprof-capture-4', required: false)
benchmark('scope', find_program('bench-scope.py'),
  args: executable('bench-scope', 'bench-scope.c',
    c_args: '-DHAVE_SYSPROF=@0@'.format(sysprof_dep.found().to_int()),
    link_with: static_library('bench-traced', 'bench-traced.c', c_args: '-pg'),
    dependencies: [libflame_dep, sysprof_dep],
  ),
  timeout: 600,
)
