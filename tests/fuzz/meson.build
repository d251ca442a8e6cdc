# A target is a folder of inputs, inputs/NAME, which the tests replay. These programs take them.
fuzz_readers = ['flame', 'folded', 'perf']
fuzz_readers += yajl_dep.found() ? ['bfg', 'cpuprofile', 'speedscope', 'trace'] : []
fuzz_readers += optional_formats

foreach program, targets : {'reader': fuzz_readers, 'storage': ['storage'], 'syntax': ['syntax']}
  source = 'fuzz-@0@.c'.format(program)
  replay = executable('replay-' + program, 'replay.c', source, dependencies: libflame_static_dep)

  foreach target : targets
    env = test_env
    env.set('FUZZ_TARGET', target)
    test('replay-' + target, replay, suite: 'fuzz', kwargs: gtest_kwargs + {'env': env})
  endforeach

  # As ./run sets it up.
  if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
    executable('fuzz-' + program, source, link_args: '-fsanitize=fuzzer', dependencies: libflame_static_dep)
  endif
endforeach
