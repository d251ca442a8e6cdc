project('app', 'c')

deps = [dependency('gtk4')]
executable('app', 'app.c', dependencies: deps)
