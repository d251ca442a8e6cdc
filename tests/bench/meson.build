
bench_formats = executable('bench-formats', 'bench-formats.c',
  dependencies: [libflame_dep, test_profile_dep, math_dep],
)
benchmark('formats', bench_formats, timeout: 600)

if yajl_dep.found()
  benchmark('import', find_program('bench-import.py'), args: [flame_cli, bench_formats], timeout: 600)
endif
