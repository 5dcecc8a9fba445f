<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-neurowire">
    <comment>Neurowire project</comment>
    <icon name="neurowire"/>
    <glob pattern="*.nwire"/>
  </mime-type>
</mime-info>
