#include "ui/hoist-uninstalled.h"

char *
hoist_uninstalled_find (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *build = NULL;
  g_autofree char *mark = NULL;

  if (program == NULL)
    return NULL;

  build = g_canonicalize_filename ("../../..", program);
  mark = g_build_filename (build, "meson-info", NULL);

  return g_file_test (mark, G_FILE_TEST_IS_DIR) ? g_build_filename (build, name, NULL) : NULL;
}
