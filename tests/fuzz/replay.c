/* Gives each file of a folder to a fuzz target, so that any compiler can test what fuzzing found.
 */

#include "fuzz.h"

static void
replay (gconstpointer path)
{
  g_autofree char *text = NULL;
  g_autofree uint8_t *exact = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (path, &text, &length, NULL));
  exact = g_memdup2 (text, MAX (length, 1)); /* without the final NUL, which would hide overreads */
  LLVMFuzzerTestOneInput (exact, length);
}

int
main (int argc, char **argv)
{
  g_autoptr (GDir) corpus = NULL;
  const char *name;

  g_test_init (&argc, &argv, NULL);
  g_assert_cmpint (argc, ==, 2);
  corpus = g_dir_open (argv[1], 0, NULL);
  g_assert_nonnull (corpus);

  while ((name = g_dir_read_name (corpus)) != NULL)
    {
      g_autofree char *test = g_strconcat ("/corpus/", name, NULL);

      g_test_add_data_func_full (test, g_build_filename (argv[1], name, NULL), replay, g_free);
    }
  return g_test_run ();
}
