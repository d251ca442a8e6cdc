write_sample = executable('write-sample', 'write-sample.c',
  dependencies: [libflame_dep, test_profile_dep],
)
