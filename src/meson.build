core_sources = []
subdir('scheduler')
subdir('transport')
subdir('receiver')
subdir('destinations')
subdir('upload')

core_deps = [gio_dep, gio_unix_dep, soup_dep, json_dep, xml_dep, sqlite_dep, secret_dep, math_dep]
core_deps += gcrypt_dep
core_dep = declare_dependency(
  link_with: static_library('hoist-core', core_sources,
    include_directories: includes,
    dependencies: core_deps,
  ),
  include_directories: includes,
  dependencies: core_deps,
)

subdir('cli')
subdir('ui')
