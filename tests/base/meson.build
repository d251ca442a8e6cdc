test('units',
  executable('test-units', 'test-units.c', dependencies: libflame_static_dep),
  suite: 'base',
  kwargs: gtest_kwargs,
)
