
# For a test that needs a window: test(name, with_display, args: [program, ...]).
with_display = find_program('with-display')

# Goes with either libflame_tools_dep or libflame_static_dep.
test_profile_dep = declare_dependency(
  link_with: static_library('flame-test-profile', 'flame-test-profile.c', libflame_version_h,
    include_directories: root_inc,
    dependencies: [glib_dep, math_dep],
  ),
)

# For a Python test that imports flame_tap.
python_test_env = test_env
python_test_env.set('PYTHONPATH', meson.current_source_dir())
python_test_env.set('PYTHONDONTWRITEBYTECODE', '1')

without_perf = executable('without-perf', 'without-perf.c', override_options: 'b_sanitize=none')
