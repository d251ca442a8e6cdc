libflame_gtk_sources += files(
  'flame-graph-view.c',
  'flame-graph.c',
  'flame-list-row.c',
  'flame-list.c',
  'flame-stalls-view.c',
  'flame-table-view.c',
  'flame-timeline-draw.c',
  'flame-timeline.c',
)
