<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/flame-demo">
    <file>demo-window.ui</file>
    <file>demo.css</file>
  </gresource>
</gresources>
