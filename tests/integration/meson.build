# These build the project again, from a copy outside the checkout, the way its users do.
foreach name : ['installed', 'options', 'subproject']
  test(name, find_program('test-@0@.py'.format(name)),
    env: python_test_env,
    protocol: 'tap',
    suite: 'packaging',
    priority: 1,
    timeout: 1800,
  )
endforeach

test('pages', find_program('test-pages.py'),
  env: python_test_env,
  protocol: 'tap',
  suite: 'packaging',
)
