<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.turboscope.Turboscope</id>
  <name>Turboscope</name>
  <summary>See how fast each core really runs, and why not faster</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later AND ODC-By-1.0</project_license>
  <description>
    <p>
      Turboscope plots each core's real clock, turbo steps and C-state residency. It runs workloads pinned to chosen
      cores, changes power settings and always puts them back, tests whether a difference is real, and makes reports.
      Its check-up says in three minutes whether the machine performs as it should.
    </p>
  </description>
  <launchable type="desktop-id">org.turboscope.Turboscope.desktop</launchable>
  <provides>
    <binary>turboscope</binary>
    <mediatype>application/x-turboscope-recording</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2027-01-02"/>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
