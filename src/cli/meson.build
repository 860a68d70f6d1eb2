if import('fs').is_file('../upload/hoist-uploader.c')
hoist_cli = executable('hoist-cli',
  'hoist-arguments.c',
  'hoist-cli-destinations.c',
  'hoist-cli-status.c',
  'hoist-cli-upload.c',
  'hoist-questions.c',
  'hoist-report.c',
  'hoist-terminal.c',
  'hoist-watch.c',
  'main.c',
  dependencies: core_dep,
  install: true,
)
endif
