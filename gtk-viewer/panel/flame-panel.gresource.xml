<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/flameprofiler/Panel">
    <file>flame-activity-bar.ui</file>
    <file>flame-context-menu.ui</file>
    <file>flame-details.ui</file>
    <file>flame-graph-view.ui</file>
    <file>flame-notice.ui</file>
    <file>flame-panel.css</file>
    <file>flame-panel.ui</file>
    <file>flame-search-bar.ui</file>
    <file>flame-sentence-view.ui</file>
    <file>flame-shortcuts.ui</file>
    <file>flame-source-view.ui</file>
    <file>flame-status-bar.ui</file>
    <file>flame-subject-bar.ui</file>
    <file>flame-table-view.ui</file>
  </gresource>
</gresources>
