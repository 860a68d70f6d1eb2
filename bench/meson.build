executable('relay', 'relay.c', dependencies: dependency('glib-2.0'), build_by_default: false)
shared_module('loop-probe', 'loop-probe.c', dependencies: gio_dep, build_by_default: false)
