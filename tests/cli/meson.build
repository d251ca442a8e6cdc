write_examples = executable('write-examples', 'write-examples.c',
  dependencies: [libflame_tools_dep, test_profile_dep],
)

cli_env = python_test_env
cli_env.append('PYTHONPATH', meson.project_source_root() / 'tests' / 'formats' / 'writers')

foreach name : ['answers', 'faults', 'manual', 'show']
  test(name, find_program('test-@0@.py'.format(name)),
    args: [write_sample, write_examples, flame_cli],
    env: cli_env,
    protocol: 'tap',
    suite: 'cli',
    timeout: 600,
  )
endforeach
