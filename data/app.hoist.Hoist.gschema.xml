<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="app.hoist.Hoist" path="/app/hoist/Hoist/">
    <key name="window-width" type="i">
      <default>760</default>
      <summary>Width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <default>620</default>
      <summary>Height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="destination" type="s">
      <default>''</default>
      <summary>Current destination</summary>
      <description>The id of a saved destination, or nothing for the try-out.</description>
    </key>
    <key name="rehearse" type="b">
      <default>false</default>
      <summary>Make the try-out slow, and let it fail some requests</summary>
    </key>
    <key name="parallel" type="u">
      <range min="0" max="256"/>
      <default>0</default>
      <summary>Uploads at once</summary>
      <description>With 0, Hoist finds the best number for each destination.</description>
    </key>
    <key name="folders-block-all" type="b">
      <default>false</default>
      <summary>Start nothing else while a folder is being created</summary>
    </key>
    <key name="max-failed" type="u">
      <range min="0" max="100000"/>
      <default>10</default>
      <summary>Failures after which nothing new starts</summary>
      <description>With 0, there is no limit.</description>
    </key>
    <key name="stop-on-folder-error" type="b">
      <default>false</default>
      <summary>Stop when a folder cannot be created</summary>
    </key>
    <key name="start-interval" type="u">
      <range min="0" max="600000"/>
      <default>0</default>
      <summary>Least time between two starts, in milliseconds</summary>
    </key>
    <key name="limit-speed" type="b">
      <default>false</default>
      <summary>Whether to keep to the speed limit</summary>
    </key>
    <key name="speed-limit" type="u">
      <range min="10" max="1000000"/>
      <default>1000</default>
      <summary>Speed limit over all connections, in kilobytes (1000 bytes) a second</summary>
    </key>
    <key name="pause-on-metered" type="b">
      <default>true</default>
      <summary>Pause on metered networks</summary>
    </key>
    <key name="excludes" type="as">
      <default>[]</default>
      <summary>Shell patterns for the files and folders to skip</summary>
    </key>
  </schema>
</schemalist>
