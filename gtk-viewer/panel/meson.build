libflame_gtk_sources += files(
  'flame-activity-bar.c',
  'flame-adaptive.c',
  'flame-details.c',
  'flame-notice.c',
  'flame-panel-actions.c',
  'flame-panel-files.c',
  'flame-panel-state.c',
  'flame-panel-window.c',
  'flame-panel.c',
  'flame-rows.c',
  'flame-search-bar.c',
  'flame-status-bar.c',
  'flame-subject-bar.c',
  'flame-transfer.c',
)

flame_panel_resources = gnome.compile_resources('flame-panel-resources',
  'flame-panel.gresource.xml',
  source_dir: ['.', '../views'],
  c_name: 'flame_panel',
  extra_args: '--internal',
)
