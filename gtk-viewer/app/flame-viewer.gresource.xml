<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/flameprofiler/Viewer">
    <file>flame-viewer-window.ui</file>
  </gresource>
</gresources>
