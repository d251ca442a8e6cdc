write_sample = executable('write-sample', 'write-sample.c',
  dependencies: [libflame_tools_dep, test_profile_dep],
)

foreach name : ['png', 'stall-tree']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      dependencies: [libflame_static_dep, test_profile_dep],
    ),
    suite: 'writers',
    kwargs: gtest_kwargs,
  )
endforeach

foreach name : ['readers', 'page']
  test(name, find_program('test-@0@.py'.format(name)),
    args: write_sample,
    env: python_test_env,
    protocol: 'tap',
    suite: {'page': ['writers', 'peers']}.get(name, 'writers'),
    timeout: 600,
  )
endforeach
