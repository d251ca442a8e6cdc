libflame_gtk_sources += files(
  'flame-call-tree.c',
  'flame-describe.c',
  'flame-digest.c',
  'flame-document.c',
  'flame-job.c',
  'flame-live.c',
  'flame-report.c',
  'flame-source.c',
  'flame-subject.c',
  'flame-table-model.c',
  'flame-tasks.c',
)
