unit_tests = [
  'body',
  'multistatus',
  'profile',
  'receiver',
  'try-out',
  'address',
  'import',
  's3',
  'saved',
  'scheduler',
  'scheduler-million',
  'scheduler-random',
  'tuner',
]

foreach name : unit_tests
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: core_dep),
    suite: 'unit',
    protocol: 'tap',
    timeout: 120,
    env: ['G_DEBUG=fatal-warnings', 'G_TEST_SRCDIR=' + meson.current_source_dir()],
  )
endforeach
