/* The receiver as other programs on this computer meet it. test-try-out.c has the rest. */

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "destinations/hoist-profile.h"
#include "receiver/hoist-receiver.h"
#include "receiver/hoist-rehearsal.h"
#include "scratch-folder.h"

typedef struct
{
  const char *folder;
  HoistReceiver *receiver;
  char *url;
} Fixture;

static void
set_up (Fixture *f, gconstpointer rehearse)
{
  g_autoptr (GBytes) text = NULL;
  g_autoptr (HoistProfile) profile = NULL;

  f->folder = make_scratch_folder ();
  f->receiver = hoist_receiver_start (f->folder, GPOINTER_TO_INT (rehearse), NULL);
  text = hoist_receiver_get_profile (f->receiver);
  profile = hoist_profile_parse (text, NULL);
  f->url = g_strdup (profile->base_url);
  g_assert_true (g_str_has_prefix (f->url, "http://127.0.0.1:"));
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_clear_pointer (&f->receiver, hoist_receiver_stop);
  g_free (f->url);
}

static guint
count_entries (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

/* Announces @length bytes, and sends four. */
static GSocketConnection *
start_request (Fixture *f, const char *line, const char *token, guint length)
{
  g_autoptr (GSocketClient) client =
    g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, NULL);
  GSocketConnection *connection = g_socket_client_connect_to_uri (client, f->url, 0, NULL, NULL);

  g_assert_true (g_output_stream_printf (
    g_io_stream_get_output_stream (G_IO_STREAM (connection)), NULL, NULL, NULL,
    "%s HTTP/1.1\r\nHost: localhost\r\n"
    "Authorization: Bearer %s\r\nContent-Length: %u\r\n\r\ndata",
    line, token, length));
  return connection;
}

static guint64
get_status (Fixture *f, const char *line, const char *token)
{
  g_autoptr (GSocketConnection) connection = start_request (f, line, token, 4);
  char start[sizeof "HTTP/1.1 200"] = "";

  g_input_stream_read_all (g_io_stream_get_input_stream (G_IO_STREAM (connection)), start,
                           sizeof start - 1, NULL, NULL, NULL);
  return g_ascii_strtoull (start + strlen ("HTTP/1.1 "), NULL, 10);
}

static void
test_token (Fixture *f, gconstpointer data)
{
  const char *const lines[] = { "PUT /file?path=a", "GET /file?path=a", "PUT /folder?path=b",
                                "GET /folder" };
  const char *token = hoist_receiver_get_token (f->receiver);
  g_autoptr (HoistReceiver) other = hoist_receiver_start (f->folder, FALSE, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_assert_cmpuint (get_status (f, lines[i], ""), ==, 401);
      g_assert_cmpuint (get_status (f, lines[i], hoist_receiver_get_token (other)), ==, 401);
    }
  g_assert_cmpuint (count_entries (f->folder), ==, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    g_assert_cmpuint (get_status (f, lines[i], token) / 100, ==, 2);
  g_assert_cmpuint (get_status (f, "DELETE /file?path=a", token), ==, 400);
  g_assert_cmpuint (get_status (f, "PUT /file", token), ==, 422);
  g_assert_cmpuint (count_entries (f->folder), ==, 2);
}

/* Of this process, whose link in /proc starts with @prefix. */
static guint
count_descriptors (const char *prefix)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename ("/proc/self/fd", name, NULL);
      g_autofree char *link = g_file_read_link (path, NULL);

      count += link != NULL && g_str_has_prefix (link, prefix);
    }
  return count;
}

static void
wait_for_descriptors (const char *prefix, guint count)
{
  gint64 deadline = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;

  while (count_descriptors (prefix) != count)
    {
      g_assert_cmpint (g_get_monotonic_time (), <, deadline);
      g_usleep (1000);
    }
}

static void
test_broken_uploads (Fixture *f, gconstpointer data)
{
  const char *token = hoist_receiver_get_token (f->receiver);
  g_autofree char *store = realpath (f->folder, NULL);
  g_autoptr (GSocketConnection) stalled = start_request (f, "PUT /file?path=a", token, 100);
  guint sockets;

  /* Beside the store itself, the stalled upload holds its folder and its file. */
  wait_for_descriptors (store, 3);
  sockets = count_descriptors ("socket:");
  for (int i = 0; i < 20; i++)
    g_object_unref (start_request (f, "PUT /file?path=b", token, 100));
  g_assert_cmpuint (get_status (f, "GET /folder", token), ==, 200);

  wait_for_descriptors ("socket:", sockets);
  wait_for_descriptors (store, 3);
  g_clear_pointer (&f->receiver, hoist_receiver_stop);
  g_assert_cmpuint (count_entries (f->folder), ==, 0);
}

static void
test_closed_connections (Fixture *f, gconstpointer data)
{
  guint sockets = count_descriptors ("socket:");

  for (int i = 0; i < 20; i++)
    g_assert_cmpuint (get_status (f, "GET /folder", hoist_receiver_get_token (f->receiver)), ==,
                      200);
  wait_for_descriptors ("socket:", sockets);
}

static struct
{
  const char *name; /* that is about to appear; NULL outside test_flush() */
  GString *log;
  int failure;
} flushes;

/* In place of the C library's. Logs what is flushed, and whether the name exists by then. */
int
fsync (int descriptor)
{
  struct stat info;

  if (flushes.name != NULL && fstat (descriptor, &info) == 0)
    g_string_append_printf (flushes.log, "%s, %s; ", S_ISDIR (info.st_mode) ? "folder" : "file",
                            g_file_test (flushes.name, G_FILE_TEST_EXISTS) ? "named" : "unnamed");
  errno = flushes.failure;
  return flushes.failure != 0 ? -1 : (int) syscall (SYS_fsync, descriptor);
}

static void
test_flush (Fixture *f, gconstpointer data)
{
  static const struct
  {
    const char *line, *name;
    int failure;
    guint status;
    const char *log;
  } cases[] = {
    { "PUT /folder?path=d", "d", 0, 201, "folder, named; " },
    { "PUT /file?path=d/a", "d/a", 0, 201, "file, unnamed; folder, named; " },
    { "PUT /file?path=b", "b", ENOSPC, 507, "file, unnamed; " },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_build_filename (f->folder, cases[i].name, NULL);
      g_autoptr (GString) log = g_string_new (NULL);

      flushes = (typeof (flushes)){ name, log, cases[i].failure };
      g_assert_cmpuint (get_status (f, cases[i].line, hoist_receiver_get_token (f->receiver)), ==,
                        cases[i].status);
      flushes = (typeof (flushes)){ 0 };
      g_assert_cmpstr (log->str, ==, cases[i].log);
      g_assert_cmpint (g_file_test (name, G_FILE_TEST_EXISTS), ==, cases[i].failure == 0);
    }
}

static void
test_stop_during_rehearsal (Fixture *f, gconstpointer data)
{
  const char *token = hoist_receiver_get_token (f->receiver);
  g_autoptr (GSocketConnection) waiting = start_request (f, "PUT /file?path=a", token, 4);

  g_object_unref (start_request (f, "PUT /file?path=b", token, 4));
  g_assert_cmpuint (get_status (f, "GET /folder", token), ==, 200);
  g_clear_pointer (&f->receiver, hoist_receiver_stop);
}

static void
test_abandoned_temporary_file (void)
{
  const char *folder = make_scratch_folder ();
  g_autofree char *ours =
    g_build_filename (folder, ".hoist-incoming-f81d4fae-7dec-41d0-a765-00a0c91e6bf6", NULL);
  g_autofree char *theirs = g_build_filename (folder, ".hoist-incoming-notes", NULL);

  g_assert_true (g_file_set_contents (ours, "", 0, NULL));
  g_assert_true (g_file_set_contents (theirs, "", 0, NULL));
  hoist_receiver_stop (hoist_receiver_start (folder, FALSE, NULL));
  g_assert_false (g_file_test (ours, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (theirs, G_FILE_TEST_EXISTS));
}

static void
test_few_rehearsed_failures (void)
{
  g_autoptr (GPtrArray) failed = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < 1000; i++)
    {
      g_autofree char *path = g_strdup_printf ("%d", i);

      if (hoist_rehearsal_should_fail (path))
        g_ptr_array_add (failed, g_steal_pointer (&path));
    }
  g_assert_cmpuint (failed->len, ==, 5);
  for (guint i = 0; i < failed->len; i++)
    g_assert_false (hoist_rehearsal_should_fail (failed->pdata[i]));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/receiver/token", Fixture, NULL, set_up, test_token, tear_down);
  g_test_add ("/receiver/broken-uploads", Fixture, NULL, set_up, test_broken_uploads, tear_down);
  g_test_add ("/receiver/closed-connections", Fixture, NULL, set_up, test_closed_connections,
              tear_down);
  g_test_add ("/receiver/flush", Fixture, NULL, set_up, test_flush, tear_down);
  g_test_add_func ("/receiver/abandoned-temporary-file", test_abandoned_temporary_file);
  g_test_add_func ("/receiver/few-rehearsed-failures", test_few_rehearsed_failures);
  g_test_add ("/receiver/stop-during-rehearsal", Fixture, GINT_TO_POINTER (TRUE), set_up,
              test_stop_during_rehearsal, tear_down);
  return g_test_run ();
}
