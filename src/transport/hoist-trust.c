#include "config.h"

#include "transport/hoist-trust.h"

#include <glib/gi18n.h>

#define VERIFIED_FOR_US G_TIME_SPAN_HOUR

struct _HoistTrust
{
  GTlsDatabase *own_store;
  char *pinned; /* bare lower-case hex */
  GMutex mutex;
  GHashTable *verified; /* "host fingerprint" */
  gint64 verified_until;
};

/* libsoup makes each connection with the default store before it sets ours, so the default has to
 * be one that costs nothing. This one trusts nobody. */
#define HOIST_TYPE_EMPTY_STORE (hoist_empty_store_get_type ())
G_DECLARE_FINAL_TYPE (HoistEmptyStore, hoist_empty_store, HOIST, EMPTY_STORE, GTlsDatabase)

struct _HoistEmptyStore
{
  GTlsDatabase parent_instance;
};

G_DEFINE_FINAL_TYPE (HoistEmptyStore, hoist_empty_store, G_TYPE_TLS_DATABASE)

static GTlsDatabase *system_store;

static GTlsCertificateFlags
trust_nobody (GTlsDatabase *store,
              GTlsCertificate *chain,
              const char *purpose,
              GSocketConnectable *identity,
              GTlsInteraction *interaction,
              GTlsDatabaseVerifyFlags flags,
              GCancellable *cancellable,
              GError **error)
{
  return G_TLS_CERTIFICATE_UNKNOWN_CA;
}

static void
hoist_empty_store_class_init (HoistEmptyStoreClass *klass)
{
  G_TLS_DATABASE_CLASS (klass)->verify_chain = trust_nobody;
}

static void
hoist_empty_store_init (HoistEmptyStore *self)
{
}

void
hoist_trust_prepare (void)
{
  static gsize prepared;

  if (g_once_init_enter (&prepared))
    {
      GTlsBackend *backend = g_tls_backend_get_default ();
      g_autoptr (GTlsDatabase) empty = g_object_new (HOIST_TYPE_EMPTY_STORE, NULL);

      system_store = g_tls_backend_get_default_database (backend);
      g_tls_backend_set_default_database (backend, empty);
      g_once_init_leave (&prepared, 1);
    }
}

static GTlsDatabase *
load_store (const char *ca_file, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (ca_file, NULL);
  g_autofree char *name = g_filename_display_name (ca_file);
  g_autoptr (GError) cause = NULL;
  /* A store loads from a file with no certificate in it, and would then refuse every server. */
  g_autolist (GTlsCertificate) certificates = g_tls_certificate_list_new_from_file (path, &cause);
  GTlsDatabase *store = certificates != NULL ? g_tls_file_database_new (path, &cause) : NULL;

  if (store == NULL)
    {
      g_set_error (error, HOIST_ERROR, HOIST_ERROR_SETUP,
                   _ ("No certificate could be read from “%s”. Choose a file in PEM format."),
                   name);
      if (error != NULL && cause != NULL)
        hoist_error_set_detail (*error, "%s", cause->message);
    }
  return store;
}

static char *
strip_fingerprint (const char *fingerprint)
{
  GString *hex = g_string_new (fingerprint);

  g_string_replace (hex, ":", "", 0);
  return g_strstrip (g_string_free (g_string_ascii_down (hex), FALSE));
}

static char *
format_fingerprint (const char *hex)
{
  GString *text = g_string_new (NULL);

  for (const char *pair = hex; *pair != '\0'; pair += 2)
    g_string_append_printf (text, "%s%.2s", pair == hex ? "" : ":", pair);
  return g_string_free (g_string_ascii_up (text), FALSE);
}

HoistTrust *
hoist_trust_new (const char *ca_file, const char *pinned_fingerprint, GError **error)
{
  GTlsDatabase *store = ca_file != NULL ? load_store (ca_file, error) : NULL;
  HoistTrust *self;

  if (ca_file != NULL && store == NULL)
    return NULL;

  self = g_new0 (HoistTrust, 1);
  self->own_store = store;
  self->pinned = pinned_fingerprint != NULL ? strip_fingerprint (pinned_fingerprint) : NULL;
  self->verified = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init (&self->mutex);
  return self;
}

void
hoist_trust_free (HoistTrust *self)
{
  g_clear_object (&self->own_store);
  g_free (self->pinned);
  g_hash_table_unref (self->verified);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

GTlsDatabase *
hoist_trust_get_store (HoistTrust *self)
{
  return self->own_store != NULL ? self->own_store : system_store;
}

gboolean
hoist_trust_has_verified (HoistTrust *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (g_get_monotonic_time () > self->verified_until)
    g_hash_table_remove_all (self->verified);
  return self->pinned != NULL || g_hash_table_size (self->verified) > 0;
}

static gboolean
is_verified (HoistTrust *self, const char *host, const char *hex, GTlsCertificateFlags flags)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *key = g_strconcat (host, " ", hex, NULL);

  /* Without the store, a connection still checks the name and the dates. */
  if (flags != G_TLS_CERTIFICATE_NO_FLAGS)
    return flags == G_TLS_CERTIFICATE_UNKNOWN_CA && g_hash_table_contains (self->verified, key);

  if (g_hash_table_size (self->verified) == 0)
    self->verified_until = g_get_monotonic_time () + VERIFIED_FOR_US;
  g_hash_table_add (self->verified, g_steal_pointer (&key));
  return TRUE;
}

static const char *
describe (HoistTrust *self, GTlsCertificateFlags flags)
{
  if (self->pinned != NULL)
    return _ ("The server’s certificate is not the one that you trusted before. Check its "
              "fingerprint with whoever runs the server.");
  if (flags & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED))
    return _ ("The server’s certificate has expired or is not valid yet. Check this computer’s "
              "clock, or tell whoever runs the server.");
  if (flags & G_TLS_CERTIFICATE_BAD_IDENTITY)
    return _ ("The server’s certificate is for another name. Check the address.");
  return _ ("The server’s certificate is not trusted. Check its fingerprint before you trust it, "
            "or give the certificate of its authority.");
}

gboolean
hoist_trust_check (HoistTrust *self,
                   const char *host,
                   GTlsCertificate *certificate,
                   GTlsCertificateFlags flags,
                   GError **error)
{
  g_autoptr (GByteArray) der = NULL;
  g_autofree char *hex = NULL;
  g_autofree char *fingerprint = NULL;
  GError *refusal;

  g_object_get (certificate, "certificate", &der, NULL);
  hex = g_compute_checksum_for_data (G_CHECKSUM_SHA256, der->data, der->len);
  if (g_strcmp0 (hex, self->pinned) == 0 || is_verified (self, host, hex, flags))
    return TRUE;

  fingerprint = format_fingerprint (hex);
  refusal = g_error_new_literal (HOIST_ERROR, HOIST_ERROR_CERTIFICATE, describe (self, flags));
  hoist_error_set_fingerprint (refusal, fingerprint);
  hoist_error_set_detail (refusal, "Certificate of %s, SHA-256 %s", host, fingerprint);
  g_propagate_error (error, refusal);
  return FALSE;
}
