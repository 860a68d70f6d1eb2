/* A folder for one test. G_TEST_OPTION_ISOLATE_DIRS would do, but the sanitizers see it leak. */
#pragma once

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

static int
remove_entry (const char *path, const struct stat *info, int type, struct FTW *place)
{
  return remove (path);
}

static void
remove_scratch_folder (gpointer folder)
{
  g_assert_no_errno (nftw (folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
  g_free (folder);
}

/* It is removed when the test ends. */
static const char *
make_scratch_folder (void)
{
  char *folder = g_dir_make_tmp ("hoist-test-XXXXXX", NULL);

  g_test_queue_destroy (remove_scratch_folder, folder);
  return folder;
}
