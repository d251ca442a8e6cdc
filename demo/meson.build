flame_demo_deps = [libflame_gtk_dep, libflame_dep, gtk_dep, math_dep]

# All but the filters, which the tests also build as the manual mends them.
flame_demo_core = static_library('demo-core',
  'demo-charts.c',
  'demo-document.c',
  'demo-encoder.c',
  'demo-image.c',
  'demo-palette.c',
  'demo-scene.c',
  'demo-tour.c',
  'demo-window.c',
  'main.c',
  gnome.compile_resources('demo-resources', 'demo.gresource.xml', c_name: 'demo'),
  c_pch: '../gtk-viewer/pch/flame-gtk-pch.h',
  dependencies: flame_demo_deps,
)

flame_demo = executable('flame-demo', 'demo-filters.c',
  link_whole: flame_demo_core,
  dependencies: flame_demo_deps,
)
