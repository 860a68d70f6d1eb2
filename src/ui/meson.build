gtk_dep = dependency('gtk4', version: '>= 4.8')
adw_dep = dependency('libadwaita-1', version: '>= 1.2')

ui_sources = files(
  'hoist-settings.c',
  'hoist-uninstalled.c',
)

ui_sources += gnome.compile_resources('hoist-resources', 'hoist.gresource.xml', c_name: 'hoist')

hoist_unlinked = executable('hoist', 'main.c', ui_sources, compiled_schemas,
  c_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [core_dep, gtk_dep, adw_dep],
  build_by_default: false,
)
