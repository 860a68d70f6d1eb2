core_sources += files(
  'hoist-error.c',
)
