test('model',
  executable('test-model', 'test-model.c', dependencies: [libflame_static_dep, test_profile_dep]),
  suite: 'model',
  kwargs: gtest_kwargs,
)
