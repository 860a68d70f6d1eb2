/* Gives each test an empty home, no keyring, and no credentials in its environment. */
#pragma once

#include <glib/gstdio.h>

#include "destinations/hoist-config.h"
#include "transport/hoist-error.h"

#define assert_contains(text, part)                                                                \
  g_assert_cmpstr (strstr (text, part) ? (part) : (text), ==, part)

static inline void
init_settings_tests (int *argc, char ***argv)
{
  /* G_TEST_OPTION_ISOLATE_DIRS would do, but it leaks, which the sanitizers take for a failure. */
  g_autofree char *home = g_dir_make_tmp ("hoist-home-XXXXXX", NULL);

  g_assert_no_errno (g_rmdir (home));
  g_setenv ("HOME", home, TRUE);
  g_unsetenv ("XDG_CONFIG_HOME");
  g_test_init (argc, argv, NULL);
  g_assert_cmpstr (g_get_home_dir (), ==, home);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/dev/null", TRUE);
}

static inline void
run_settings_test (gconstpointer test)
{
  const char *remove_home[] = { "rm", "-r", g_get_home_dir (), NULL };
  g_auto (GStrv) names = g_listenv ();

  for (char **name = names; *name != NULL; name++)
    if (g_regex_match_simple ("^(AWS|RCLONE|HOIST)_", *name, G_REGEX_RAW, 0))
      g_unsetenv (*name);

  g_assert_no_errno (g_mkdir (g_get_home_dir (), 0700));
  ((GTestFunc) test) ();
  g_assert_true (g_spawn_sync (NULL, (char **) remove_home, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                               NULL, NULL, NULL, NULL));
}

static inline void
add_settings_test (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, (gconstpointer) test, run_settings_test);
}

/* Returns the path. A relative @name lies in the home folder. */
static inline char *
write_file (const char *name, const char *text)
{
  char *path = g_canonicalize_filename (name, g_get_home_dir ());
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

/* As the journal would give it back. */
static inline HoistConfig *
copy_through_text (const HoistConfig *config)
{
  g_autofree char *text = hoist_config_to_text (config);
  HoistConfig *copy = hoist_config_from_text (text, NULL);

  g_assert_nonnull (copy);
  return copy;
}
