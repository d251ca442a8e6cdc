test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly,fatal-warnings',
  'G_SLICE': 'always-malloc',
  'GIO_USE_VFS': 'local',
  'GSETTINGS_BACKEND': 'memory',
  'FLAME_PROFILER': '',
})

# For test(): a GTest program that reports each of its cases.
gtest_kwargs = {'protocol': 'tap', 'args': ['--tap'], 'env': test_env, 'timeout': 180}

# Whether the recorder can take a thread's stack on this CPU.
has_stacks = host_machine.cpu_family() in ['x86_64', 'aarch64']

subdir('support')

subdir('base')
subdir('model')
subdir('record')
subdir('analysis')
subdir('formats')
subdir('cli')
subdir('preload')
subdir('host')
subdir('symbols')
if gtk_dep.found()
  subdir('gtk-viewer')
  subdir('demo')
endif
subdir('integration')
subdir('fuzz')
subdir('bench')
