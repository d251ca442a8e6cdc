<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/flame-profiler/page">
    <file>dom.js</file>
    <file>frame-chart.js</file>
    <file>frames-view.js</file>
    <file>graph-view.js</file>
    <file>graph.js</file>
    <file>list.js</file>
    <file>page.css</file>
    <file>page.html</file>
    <file>page.js</file>
    <file>search.js</file>
    <file>table.js</file>
    <file>tabs.js</file>
    <file>tooltip.js</file>
    <file>tree.js</file>
    <file>units.js</file>
    <file>views.css</file>
  </gresource>
</gresources>
