<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-turboscope-recording">
    <comment>Turboscope recording</comment>
    <sub-class-of type="text/plain"/>
    <icon name="org.turboscope.Turboscope"/>
    <glob pattern="*.tscope"/>
  </mime-type>
</mime-info>
