libflame_gtk_sources += files(
  'flame-frames-draw.c',
  'flame-frames-view.c',
  'flame-graph-view.c',
  'flame-graph.c',
  'flame-list-row.c',
  'flame-list.c',
  'flame-sentence-view.c',
  'flame-stalls-view.c',
  'flame-summary-view.c',
  'flame-table-view.c',
  'flame-timeline-draw.c',
  'flame-timeline.c',
)
