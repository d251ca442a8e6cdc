foreach name : ['budget', 'findings', 'line-shares', 'samples', 'select', 'stalls', 'table', 'tree', 'walk', 'work']
  test(name,
    executable('test-' + name, 'test-' + name + '.c',
      dependencies: [libflame_static_dep, test_profile_dep],
    ),
    suite: 'analysis',
    kwargs: gtest_kwargs,
  )
endforeach
