core_sources += files(
  'hoist-tuner.c',
)
