# Nothing here may need GTK or a display.
flame_layout_deps = [dependency('graphene-1.0'), math_dep]

flame_layout_dep = declare_dependency(
  link_with: static_library('flame-layout',
    files(
      'flame-box.c',
      'flame-density.c',
      'flame-frame-bars.c',
      'flame-graph-layout.c',
      'flame-lanes.c',
      'flame-matches.c',
      'flame-navigation.c',
      'flame-sample-runs.c',
      'flame-timeline-layout.c',
      'flame-viewport.c',
    ),
    dependencies: [libflame_dep.partial_dependency(includes: true, compile_args: true), glib_dep,
                   flame_layout_deps],
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: flame_layout_deps,
)
