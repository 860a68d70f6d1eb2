core_sources += files(
  'hoist-address.c',
  'hoist-aws.c',
  'hoist-config.c',
  'hoist-destination.c',
  'hoist-import.c',
  'hoist-ini.c',
  'hoist-open.c',
  'hoist-preset.c',
  'hoist-saved.c',
  'hoist-secret.c',
  'hoist-url.c',
  'hoist-xml.c',
)
