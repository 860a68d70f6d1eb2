core_sources += files(
  'hoist-destination.c',
  'hoist-xml.c',
)
