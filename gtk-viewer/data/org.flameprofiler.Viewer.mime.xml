<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-flame-profile">
    <comment>Flame profile</comment>
    <icon name="org.flameprofiler.Viewer"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x89FLAME\r\n"/>
    </magic>
    <glob pattern="*.flame"/>
  </mime-type>
</mime-info>
