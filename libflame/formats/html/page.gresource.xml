<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/flame-profiler/page">
    <file>dom.js</file>
    <file>graph.js</file>
    <file>page.css</file>
    <file>page.html</file>
    <file>page.js</file>
    <file>table.js</file>
  </gresource>
</gresources>
