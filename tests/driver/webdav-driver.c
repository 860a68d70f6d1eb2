/* Makes single calls to the WebDAV destination at a URL, which hoist-cli would wrap in retries and
 * checks. Each line of input is a call in JSON, which runs in a thread and is answered by a line of
 * JSON; an empty line cancels those under way. See tests/support/drivers.py. */
#include "config.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

#include "destinations/hoist-destination.h"
#include "destinations/hoist-nextcloud-login.h"

typedef struct
{
  HoistConfig *config;
  HoistDestination *destination;
  HoistDestinationClass *calls;
  HoistNextcloudLogin *login;
  gssize progress;
} Driver;

typedef struct
{
  Driver *driver;
  JsonObject *arguments;
  JsonObject *result;
  GCancellable *cancellable;
  HoistTarget target;
  HoistSource *source;
  HoistParts parts;
  HoistReceipt receipt;
} Call;

/* Stands for the desktop's proxy settings, which not every build of GIO has a module for. */
typedef GSimpleProxyResolver TestResolver;
typedef GSimpleProxyResolverClass TestResolverClass;

GType test_resolver_get_type (void);

static gboolean
is_supported (GProxyResolver *resolver)
{
  return TRUE;
}

static void
test_resolver_iface_init (GProxyResolverInterface *iface)
{
  iface->is_supported = is_supported;
}

G_DEFINE_TYPE_WITH_CODE (TestResolver,
                         test_resolver,
                         G_TYPE_SIMPLE_PROXY_RESOLVER,
                         G_IMPLEMENT_INTERFACE (G_TYPE_PROXY_RESOLVER, test_resolver_iface_init))

static void
test_resolver_class_init (TestResolverClass *klass)
{
}

static void
test_resolver_init (TestResolver *self)
{
  g_simple_proxy_resolver_set_default_proxy (self, g_getenv ("SYSTEM_PROXY"));
}

static const char *
get_text (Call *call, const char *name)
{
  return json_object_get_string_member_with_default (call->arguments, name, NULL);
}

static gint64
get_number (Call *call, const char *name)
{
  return json_object_get_int_member_with_default (call->arguments, name, 0);
}

static void
add_remote (JsonObject *object, const HoistRemote *remote)
{
  g_autofree char *name = g_utf8_make_valid (remote->name, -1);
  JsonObject *fields = json_object_new ();

  json_object_set_boolean_member (fields, "folder", remote->is_folder);
  json_object_set_int_member (fields, "size", remote->size);
  json_object_set_int_member (fields, "mtime", remote->mtime);
  json_object_set_string_member (fields, "version", remote->version);
  json_object_set_object_member (object, name, fields);
}

static void
run_open (Call *call, GError **error)
{
  Driver *driver = call->driver;
  g_autofree char *url = NULL;

  g_clear_object (&driver->destination);
  if (get_text (call, "pin") != NULL)
    hoist_config_set (&driver->config->pinned_fingerprint, get_text (call, "pin"));
  driver->destination = hoist_destination_open (driver->config, call->cancellable, error);
  if (driver->destination == NULL)
    return;

  driver->calls = HOIST_DESTINATION_GET_CLASS (driver->destination);
  url = driver->calls->get_url (driver->destination, &call->target);
  json_object_set_string_member (call->result, "type", G_OBJECT_TYPE_NAME (driver->destination));
  json_object_set_string_member (call->result, "url", url);
}

static void
run_look (Call *call, GError **error)
{
  Driver *driver = call->driver;
  g_autoptr (GPtrArray) entries = NULL;
  g_autoptr (HoistRemote) remote = NULL;

  if (call->target.name != NULL)
    remote = driver->calls->stat (driver->destination, &call->target, call->cancellable, error);
  else
    entries =
      driver->calls->list (driver->destination, &call->target.folder, call->cancellable, error);

  if (remote != NULL)
    add_remote (call->result, remote);
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    add_remote (call->result, entries->pdata[i]);
}

static void
run_mkdir (Call *call, GError **error)
{
  g_autofree char *id = NULL;

  call->driver->calls->make_folder (call->driver->destination, &call->target, &id,
                                    call->cancellable, error);
}

static void
run_put (Call *call, GError **error)
{
  Driver *driver = call->driver;
  g_autoptr (HoistBody) body = hoist_body_new_range (call->source, 0, call->target.stamp.size);

  if (driver->calls->check_name (driver->destination, &call->target, error))
    driver->calls->put (driver->destination, &call->target, body, &call->receipt, call->cancellable,
                        error);
}

static void
run_send_parts (Call *call, GError **error)
{
  Driver *driver = call->driver;

  if (driver->calls->begin_parts != NULL &&
      !driver->calls->begin_parts (driver->destination, &call->target, &call->parts,
                                   call->cancellable, error))
    return;

  for (HoistPart *part = call->parts.list; part < call->parts.list + call->parts.count; part++)
    {
      g_autoptr (HoistBody) body = hoist_body_new_range (call->source, part->offset, part->length);

      if (!driver->calls->put_part (driver->destination, &call->target, call->parts.token, part,
                                    body, call->cancellable, error))
        return;
    }
}

static void
run_resume (Call *call, GError **error)
{
  JsonArray *stored = json_array_new ();

  call->driver->calls->resume_parts (call->driver->destination, &call->target, &call->parts,
                                     call->cancellable, error);
  for (guint i = 0; i < call->parts.count; i++)
    json_array_add_int_element (stored, call->parts.list[i].stored);
  json_object_set_array_member (call->result, "stored", stored);
}

static void
run_finish (Call *call, GError **error)
{
  call->driver->calls->finish_parts (call->driver->destination, &call->target, &call->parts,
                                     &call->receipt, call->cancellable, error);
}

static void
run_abort (Call *call, GError **error)
{
  call->driver->calls->abort_parts (call->driver->destination, &call->target, call->parts.token,
                                    call->cancellable, error);
}

static void
run_limit (Call *call, GError **error)
{
  hoist_set_rate_limit (get_number (call, "rate"));
}

static void
run_login (Call *call, GError **error)
{
  Driver *driver = call->driver;

  driver->login = hoist_nextcloud_login_begin (driver->config, call->cancellable, error);
  if (driver->login != NULL)
    json_object_set_string_member (call->result, "url",
                                   hoist_nextcloud_login_get_url (driver->login));
}

static void
run_wait (Call *call, GError **error)
{
  HoistConfig *config = hoist_nextcloud_login_wait (call->driver->login, call->cancellable, error);

  if (config != NULL)
    {
      hoist_config_free (call->driver->config);
      call->driver->config = config;
    }
}

static const struct
{
  const char *name;
  void (*run) (Call *call, GError **error);
} commands[] = {
  { "open", run_open },     { "look", run_look },        { "mkdir", run_mkdir },
  { "put", run_put },       { "parts", run_send_parts }, { "resume", run_resume },
  { "finish", run_finish }, { "abort", run_abort },      { "limit", run_limit },
  { "login", run_login },   { "wait", run_wait },
};

static gboolean
open_file (Call *call, const char *path, GError **error)
{
  goffset part_size = hoist_destination_get_features (call->driver->destination)->min_part_size;
  goffset size;

  call->source = hoist_source_open (path, TRUE, &call->driver->progress, error);
  if (call->source == NULL)
    return FALSE;

  call->target.stamp = hoist_source_get_stamp (call->source);
  size = call->target.stamp.size;
  call->parts.count = MAX (size - 1, 0) / part_size + 1;
  call->parts.list = g_new (HoistPart, call->parts.count);
  for (guint i = 0; i < call->parts.count; i++)
    call->parts.list[i] = (HoistPart){ .number = i + 1,
                                       .offset = i * part_size,
                                       .length = MIN (size - i * part_size, part_size) };
  return TRUE;
}

static void
answer (Call *call, const GError *error)
{
  g_autoptr (JsonObject) line = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), line);
  g_autofree char *text = NULL;

  json_object_set_int_member (line, "id", get_number (call, "id"));
  json_object_set_object_member (line, "result", call->result);
  json_object_set_int_member (line, "progress",
                              (gssize) g_atomic_pointer_get (&call->driver->progress));
  json_object_set_int_member (line, "verified", call->receipt.verified);
  json_object_set_string_member (line, "version", call->receipt.version);
  if (error != NULL)
    {
      json_object_set_int_member (line, "code", error->domain == HOIST_ERROR ? error->code : -1);
      json_object_set_string_member (line, "message", error->message);
      json_object_set_string_member (line, "detail", hoist_error_get_detail (error));
      json_object_set_string_member (line, "fingerprint", hoist_error_get_fingerprint (error));
      json_object_set_int_member (line, "retry_after", hoist_error_get_retry_after (error));
    }

  text = json_to_string (node, FALSE);
  printf ("%s\n", text);
  fflush (stdout);
}

static void
run_call (gpointer data, gpointer user_data)
{
  g_autofree Call *call = data;
  g_autoptr (GError) error = NULL;
  char token[] = "hoist-0123456789abcdef0123456789abcdef";

  call->result = json_object_new ();
  call->parts.token = token;
  call->target = (HoistTarget){ .folder.path = get_text (call, "folder"),
                                .name = get_text (call, "name"),
                                .replace = get_number (call, "replace") != 0 };

  if (get_text (call, "file") == NULL || open_file (call, get_text (call, "file"), &error))
    for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
      if (g_str_equal (commands[i].name, get_text (call, "command")))
        commands[i].run (call, &error);
  answer (call, error);

  for (guint i = 0; i < call->parts.count; i++)
    g_free (call->parts.list[i].tag);
  g_free (call->parts.list);
  hoist_receipt_clear (&call->receipt);
  g_clear_pointer (&call->source, hoist_source_free);
  g_object_unref (call->cancellable);
  json_object_unref (call->arguments);
}

int
main (int argc, char **argv)
{
  Driver driver = { .config = hoist_config_new (HOIST_KIND_WEBDAV) };
  GThreadPool *pool = g_thread_pool_new (run_call, NULL, -1, FALSE, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  char line[8192];

  g_io_extension_point_register (G_PROXY_RESOLVER_EXTENSION_POINT_NAME);
  g_io_extension_point_implement (G_PROXY_RESOLVER_EXTENSION_POINT_NAME, test_resolver_get_type (),
                                  "test", 1000);

  hoist_config_set (&driver.config->url, argv[1]);
  hoist_config_set (&driver.config->user, g_getenv ("HOIST_USER"));
  hoist_config_set (&driver.config->secret, g_getenv ("HOIST_PASSWORD"));
  hoist_config_set (&driver.config->ca_file, g_getenv ("CA_FILE"));
  driver.config->allow_plain_http = g_getenv ("ALLOW_PLAIN_HTTP") != NULL;

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      g_autoptr (JsonNode) node = json_from_string (line, NULL);
      Call call = { .driver = &driver };

      if (node == NULL)
        {
          g_cancellable_cancel (cancellable);
          g_object_unref (cancellable);
          cancellable = g_cancellable_new ();
          continue;
        }

      call.arguments = json_node_dup_object (node);
      call.cancellable = g_object_ref (cancellable);
      g_thread_pool_push (pool, g_memdup2 (&call, sizeof call), NULL);
    }

  g_cancellable_cancel (cancellable);
  g_thread_pool_free (pool, FALSE, TRUE);
  g_clear_object (&driver.destination);
  g_clear_pointer (&driver.login, hoist_nextcloud_login_free);
  hoist_config_free (driver.config);
  return 0;
}
