core_sources += files(
  'hoist-body-writer.c',
  'hoist-body.c',
  'hoist-error.c',
  'hoist-exchange.c',
  'hoist-lane.c',
  'hoist-pool.c',
  'hoist-rate-limit.c',
  'hoist-reply.c',
  'hoist-sign-in.c',
  'hoist-source.c',
  'hoist-transport.c',
  'hoist-trust.c',
)
