# The tests find these by name in this directory.
program_kwargs = {'include_directories': root_inc, 'c_args': '-g'}
glib_headers_dep = glib_dep.partial_dependency(compile_args: true)

private_glib = shared_library('private-glib', 'programs/private-glib.c', dependencies: glib_headers_dep)

preload_programs = [
  executable('subject',
    'programs/indirect.c',
    'programs/processes.c',
    'programs/signals.c',
    'programs/sources.c',
    'programs/subject.c',
    dependencies: [glib_dep, dl_dep],
    kwargs: program_kwargs,
  ),
  executable('linked', 'programs/linked.c', dependencies: libflame_dep, kwargs: program_kwargs),
  executable('host', 'programs/host.c', dependencies: dl_dep),
  shared_module('plugin', 'programs/plugin.c', dependencies: glib_dep),
  shared_module('private-plugin', 'programs/plugin.c',
    c_args: '-DWITH_PRIVATE_GLIB',
    dependencies: glib_headers_dep,
    link_with: private_glib,
  ),
]

preload_test_kwargs = {'env': python_test_env, 'protocol': 'tap', 'suite': 'preload', 'timeout': 600}
preload_test_args = [
  flame_cli,
  meson.current_build_dir(),
  libdw_dep.found() ? 'symbols' : 'none',
  glib_dep.version(),
]

if preload_modules.length() > 0
  foreach name : ['behaviour', 'commands', 'scopes']
    test(name, find_program('test-@0@.py'.format(name)),
      args: preload_test_args,
      depends: preload_programs + preload_modules,
      kwargs: preload_test_kwargs,
    )
  endforeach
endif

if preload_modules.length() > 0 and gtk_dep.found()
  toolkits = {'4': gtk_dep, 'linked': libflame_gtk_dep}

  # A GTK 3 from another prefix would bring another GLib.
  gtk3_dep = dependency('gtk+-3.0', required: false)
  if gtk3_dep.found() and gtk3_dep.get_variable('prefix') == glib_dep.get_variable('prefix')
    toolkits += {'3': gtk3_dep}
  endif

  foreach name, toolkit : toolkits
    preload_programs += executable('window-' + name, 'programs/window.c',
      dependencies: [toolkit, dl_dep],
      kwargs: program_kwargs,
    )
  endforeach

  preload_programs += executable('widgets', 'programs/widgets.c',
    dependencies: gtk_dep,
    kwargs: program_kwargs,
  )

  test('gtk', with_display,
    args: [files('test-gtk.py'), preload_test_args],
    depends: preload_programs + preload_modules + [libflame_gtk],
    kwargs: preload_test_kwargs,
  )
endif
