core_sources += files(
  'hoist-destination.c',
)
