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

install_man('hoist-cli.1')
install_data('hoist-cli.bash',
  rename: 'hoist-cli',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
