core_sources += files(
  'hoist-receiver.c',
  'hoist-rehearsal.c',
  'hoist-store.c',
)
