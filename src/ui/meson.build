gtk_dep = dependency('gtk4', version: '>= 4.8')
adw_dep = dependency('libadwaita-1', version: '>= 1.2')

ui_sources = files(
  'hoist-about.c',
  'hoist-application.c',
  'hoist-background.c',
  'hoist-banner.c',
  'hoist-connection-form.c',
  'hoist-consent.c',
  'hoist-destination-chooser.c',
  'hoist-destination-editor.c',
  'hoist-destinations.c',
  'hoist-dialog.c',
  'hoist-file-manager.c',
  'hoist-folder-dialog.c',
  'hoist-import-dialog.c',
  'hoist-intake.c',
  'hoist-mend.c',
  'hoist-offer.c',
  'hoist-portal.c',
  'hoist-preferences.c',
  'hoist-progress.c',
  'hoist-question.c',
  'hoist-queue-page.c',
  'hoist-report.c',
  'hoist-row-slot.c',
  'hoist-row.c',
  'hoist-seats.c',
  'hoist-settings.c',
  'hoist-shortcuts.c',
  'hoist-speed-graph.c',
  'hoist-uninstalled.c',
  'hoist-widgets.c',
  'hoist-window-actions.c',
  'hoist-window.c',
  'hoist-work.c',
)
ui_sources += gnome.compile_resources('hoist-resources', 'hoist.gresource.xml', c_name: 'hoist')

hoist = executable('hoist', 'main.c', ui_sources, compiled_schemas,
  c_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [core_dep, gtk_dep, adw_dep],
  install: true,
)

install_man('hoist.1')
