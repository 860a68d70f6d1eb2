executable('relay', 'relay.c', dependencies: dependency('glib-2.0'), build_by_default: false)
