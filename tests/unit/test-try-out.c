#include <fcntl.h>
#include <glib/gstdio.h>

#include "destinations/hoist-try-out.h"
#include "scratch-folder.h"

#define MTIME 1500000000

typedef struct
{
  const char *home;
  char *folder;
  HoistDestination *destination;
  HoistDestinationClass *calls;
} Fixture;

static void
set_up (Fixture *f, gconstpointer rehearse)
{
  g_autoptr (HoistConfig) config = hoist_config_new (HOIST_KIND_TRY_OUT);
  g_autoptr (GError) error = NULL;

  config->rehearse = GPOINTER_TO_INT (rehearse);
  f->home = make_scratch_folder ();
  f->folder = g_build_filename (f->home, "try-out", NULL);
  g_setenv ("HOIST_TRY_OUT_FOLDER", f->folder, TRUE);
  f->destination = hoist_destination_open (config, NULL, &error);
  g_assert_no_error (error);
  f->calls = HOIST_DESTINATION_GET_CLASS (f->destination);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_assert_finalize_object (f->destination);
  g_free (f->folder);
}

/* Returns the error's code, or -1. */
static int
put (Fixture *f, const char *folder, const char *name, const char *text)
{
  HoistTarget target = { .folder.path = folder,
                         .name = name,
                         .stamp = { (goffset) strlen (text), MTIME * 1000000000LL },
                         .replace = TRUE };
  g_autoptr (HoistBody) body = hoist_body_new_text (text);
  g_auto (HoistReceipt) receipt = { 0 };
  g_autoptr (GError) error = NULL;

  if (!f->calls->put (f->destination, &target, body, &receipt, NULL, &error))
    return error->code;

  g_assert_cmpint (receipt.verified, ==, HOIST_VERIFIED_SIZE);
  return -1;
}

static gboolean
collect (const guint8 *data, gsize length, gpointer text, GError **error)
{
  g_string_append_len (text, (const char *) data, (gssize) length);
  return TRUE;
}

static char *
read_back (Fixture *f, const char *folder, const char *name)
{
  GString *text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  gboolean ok =
    f->calls->read (f->destination, &(HoistTarget){ .folder.path = folder, .name = name }, collect,
                    text, NULL, &error);

  return g_string_free (text, !ok);
}

static GPtrArray *
list (Fixture *f, const char *folder)
{
  g_autoptr (GError) error = NULL;

  return f->calls->list (f->destination, &(HoistFolder){ .path = folder }, NULL, &error);
}

/* Returns the error's code, or -1. */
static int
make_folder (Fixture *f, const char *folder, const char *name)
{
  HoistTarget target = { .folder.path = folder, .name = name };
  g_autoptr (GError) error = NULL;

  return f->calls->make_folder (f->destination, &target, NULL, NULL, &error) ? -1 : error->code;
}

static void
test_round_trip (Fixture *f, gconstpointer data)
{
  const char *name = " a+b #?&=%41\"\\\né";
  g_autofree char *large = g_strnfill (3 * 1024 * 1024 + 1, 'x');
  g_autofree char *path = g_build_filename (f->folder, name, name, NULL);
  g_autofree char *on_disk = NULL;
  g_autofree char *returned = NULL;
  g_autofree char *empty = NULL;
  g_autoptr (GPtrArray) entries = NULL;
  const HoistRemote *entry;

  g_assert_cmpint (make_folder (f, "", name), ==, -1);
  g_assert_cmpint (put (f, name, name, large), ==, -1);
  g_assert_true (g_file_get_contents (path, &on_disk, NULL, NULL));
  g_assert_true (g_str_equal (on_disk, large));
  returned = read_back (f, name, name);
  g_assert_true (g_str_equal (returned, large));

  entries = list (f, name);
  g_assert_cmpuint (entries->len, ==, 1);
  entry = entries->pdata[0];
  g_assert_cmpstr (entry->name, ==, name);
  g_assert_cmpint (entry->size, ==, strlen (large));
  g_assert_cmpint (entry->mtime, ==, MTIME);

  g_assert_cmpint (put (f, "", "empty", ""), ==, -1);
  empty = read_back (f, "", "empty");
  g_assert_cmpstr (empty, ==, "");
}

static void
test_never_replaces (Fixture *f, gconstpointer data)
{
  g_autofree char *text = NULL;

  g_assert_cmpint (put (f, "", "a", "old"), ==, -1);
  g_assert_cmpint (put (f, "", "a", "new"), ==, HOIST_ERROR_EXISTS);
  g_assert_cmpint (make_folder (f, "", "a"), ==, HOIST_ERROR_EXISTS);
  text = read_back (f, "", "a");
  g_assert_cmpstr (text, ==, "old");
}

static void
test_stays_inside (Fixture *f, gconstpointer data)
{
  g_autofree char *outside = g_build_filename (f->home, "outside", NULL);
  g_autofree char *private = g_build_filename (outside, "private", NULL);
  g_autofree char *absent = g_build_filename (outside, "new", NULL);
  const char *const ways_out[] = { "../outside", "./../outside", outside, "link", "link/." };
  const char *const links[][2] = { { "link", outside },
                                   { "file", private },
                                   { "dangling", absent } };

  g_assert_no_errno (g_mkdir (outside, 0700));
  g_assert_true (g_file_set_contents (private, "private", -1, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (links); i++)
    {
      g_autofree char *link = g_build_filename (f->folder, links[i][0], NULL);

      g_assert_no_errno (symlink (links[i][1], link));
      g_assert_cmpint (put (f, "", links[i][0], "x"), ==, HOIST_ERROR_EXISTS);
      g_assert_null (read_back (f, "", links[i][0]));
    }

  for (gsize i = 0; i < G_N_ELEMENTS (ways_out); i++)
    {
      g_assert_cmpint (put (f, ways_out[i], "new", "x"), !=, -1);
      g_assert_cmpint (make_folder (f, ways_out[i], "new"), !=, -1);
      g_assert_null (list (f, ways_out[i]));
      g_assert_null (read_back (f, ways_out[i], "private"));
    }
  g_assert_null (list (f, ".."));
  g_assert_false (g_file_test (absent, G_FILE_TEST_EXISTS));
}

static void
test_long_listing (Fixture *f, gconstpointer data)
{
  g_autoptr (GPtrArray) entries = NULL;

  for (guint i = 0; i < 4000; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/%u", f->folder, i);

      g_assert_true (g_close (g_creat (path, 0600), NULL));
    }
  entries = list (f, "");
  g_assert_cmpuint (entries->len, ==, 4000);
}

static void
test_folder_moved_away (Fixture *f, gconstpointer data)
{
  g_autofree char *trash = g_build_filename (f->home, "trash", NULL);
  g_autofree char *path = g_build_filename (f->folder, "a", NULL);

  g_assert_no_errno (g_rename (f->folder, trash));
  g_assert_cmpint (put (f, "", "a", "x"), ==, -1);
  g_assert_true (g_file_test (path, G_FILE_TEST_IS_REGULAR));
}

static void
test_rehearsal (Fixture *f, gconstpointer data)
{
  g_assert_cmpint (put (f, "", "1", "x"), ==, -1);
  g_assert_cmpint (put (f, "", "2", "x"), ==, -1);
  g_assert_cmpint (put (f, "", "3", "x"), ==, HOIST_ERROR_FAILED);
  g_assert_null (read_back (f, "", "3"));
  g_assert_cmpint (put (f, "", "3", "x"), ==, -1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/try-out/round-trip", Fixture, NULL, set_up, test_round_trip, tear_down);
  g_test_add ("/try-out/never-replaces", Fixture, NULL, set_up, test_never_replaces, tear_down);
  g_test_add ("/try-out/stays-inside", Fixture, NULL, set_up, test_stays_inside, tear_down);
  g_test_add ("/try-out/long-listing", Fixture, NULL, set_up, test_long_listing, tear_down);
  g_test_add ("/try-out/moved-away", Fixture, NULL, set_up, test_folder_moved_away, tear_down);
  g_test_add ("/try-out/rehearsal", Fixture, GINT_TO_POINTER (TRUE), set_up, test_rehearsal,
              tear_down);
  return g_test_run ();
}
