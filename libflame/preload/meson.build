preload_modules = []

if get_option('preload').allowed()
  # The stub goes into every child of a profiled command, so it needs nothing but libc.
  preload_stub = shared_library('flame-preload',
    'flame-interpose.c',
    'flame-libc.c',
    'flame-polls.c',
    'flame-probe.c',
    'flame-python.c',
    'flame-route.c',
    'flame-sdl.c',
    'flame-segment.c',
    'flame-unloading.c',
    '../base/flame-message.c',
    '../base/flame-write.c',
    include_directories: root_inc,
    dependencies: [glib_dep.partial_dependency(compile_args: true), dl_dep],
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'flame-preload.map',
    link_depends: 'flame-preload.map',
    c_args: get_option('b_sanitize') == 'none' ? [] : '-DFLAME_SANITIZED',
    override_options: 'b_sanitize=none',
    install: true,
    install_dir: pkglibdir,
  )

  widgets_dep = []
  if gtk_dep.found()
    widgets_dep = declare_dependency(
      sources: 'flame-widgets.c',
      compile_args: '-DHAVE_GTK_HEADERS',
      dependencies: gtk_dep.partial_dependency(compile_args: true),
    )
  endif

  preload_hooks = shared_library('flame-preload-hooks',
    'flame-bindings.c',
    'flame-default-handlers.c',
    'flame-emissions.c',
    'flame-gjs.c',
    'flame-guards.c',
    'flame-handlers.c',
    'flame-imports.c',
    'flame-install.c',
    'flame-memo.c',
    'flame-patch.c',
    'flame-property-bindings.c',
    'flame-pygobject.c',
    'flame-spidermonkey.c',
    'flame-auto-sites.c',
    'flame-segment.c',
    'flame-dispatches.c',
    'flame-task-callbacks.c',
    'flame-toolkit.c',
    '../base/flame-module-file.c',
    dependencies: [libflame_dep, threads_dep, dl_dep, widgets_dep],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
    install_rpath: '$ORIGIN/..',
  )

  preload_modules = [preload_stub, preload_hooks]
endif
