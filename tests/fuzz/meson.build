# Each NAME has fuzz-NAME.c, and inputs worth keeping in corpus/NAME, which the tests replay.
# To search for more:
#   CC=clang meson setup build-fuzz -Dfuzzing=true -Db_sanitize=address,undefined -Db_lundef=false
#   ninja -C build-fuzz tests/fuzz/fuzz-NAME && mkdir -p build-fuzz/found
#   build-fuzz/tests/fuzz/fuzz-NAME -max_total_time=300 build-fuzz/found tests/fuzz/corpus/NAME
fuzz_targets = [
  'address',
  'api-listing',
  'multistatus',
  'profile',
  's3-reply',
]

foreach name : fuzz_targets
  source = 'fuzz-' + name + '.c'
  if get_option('fuzzing')
    executable('fuzz-' + name, source, dependencies: core_dep, link_args: '-fsanitize=fuzzer')
  else
    test('corpus-' + name, executable('replay-' + name, source, 'replay.c', dependencies: core_dep),
      args: meson.current_source_dir() / 'corpus' / name,
      suite: 'unit',
      protocol: 'tap',
    )
  endif
endforeach
