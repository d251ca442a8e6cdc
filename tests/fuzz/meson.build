# A target is its source here and a folder of inputs, inputs/NAME, which the tests replay.
fuzz_targets = {
  'flame': 'fuzz-reader.c',
  'folded': 'fuzz-reader.c',
  'perf': 'fuzz-reader.c',
  'storage': 'fuzz-storage.c',
  'syntax': 'fuzz-syntax.c',
}
if yajl_dep.found()
  fuzz_targets += {
    'bfg': 'fuzz-reader.c',
    'cpuprofile': 'fuzz-reader.c',
    'speedscope': 'fuzz-reader.c',
    'trace': 'fuzz-reader.c',
  }
endif
if has_pprof
  fuzz_targets += {'pprof': 'fuzz-reader.c'}
endif
if sysprof_dep.found()
  fuzz_targets += {'sysprof': 'fuzz-reader.c'}
endif

foreach name, source : fuzz_targets
  target_args = '-DFUZZ_TARGET="@0@"'.format(name)

  test('replay-' + name,
    executable('replay-' + name, 'replay.c', source,
      c_args: target_args,
      dependencies: libflame_static_dep,
    ),
    suite: 'fuzz',
    kwargs: gtest_kwargs,
  )

  # As ./run sets it up.
  if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
    executable('fuzz-' + name, source,
      c_args: target_args,
      link_args: '-fsanitize=fuzzer',
      dependencies: libflame_static_dep,
    )
  endif
endforeach
