/* What can go wrong. A message tells a person what to do; the detail is for a bug report. Neither
 * ever holds a secret. Cancellation stays G_IO_ERROR_CANCELLED. */
#pragma once

#include <gio/gio.h>

#define HOIST_ERROR (hoist_error_quark ())

/* The journal stores these numbers: add new codes at the end. */
typedef enum
{
  HOIST_ERROR_FAILED,      /* an answer that makes no sense, or a request that the server rejects */
  HOIST_ERROR_SERVER,      /* 500, 502, 423, a wrong digest: worth another try */
  HOIST_ERROR_INTERRUPTED, /* reset, stall, 504, a cut reply: the server may have acted */
  HOIST_ERROR_UNREACHABLE, /* offline, no such host, connection refused */
  HOIST_ERROR_THROTTLED,   /* 429, 503, SlowDown */
  HOIST_ERROR_SIGN_IN,     /* credentials are missing, wrong or expired; a login page */
  HOIST_ERROR_QUOTA,       /* the destination is full */
  HOIST_ERROR_CERTIFICATE, /* see hoist_error_get_fingerprint() */
  HOIST_ERROR_PLAIN_HTTP,  /* credentials would travel unencrypted without the user's consent */
  HOIST_ERROR_SETUP,       /* the address, profile or bucket is wrong */
  HOIST_ERROR_FORBIDDEN,   /* this path may not be written or read */
  HOIST_ERROR_NOT_FOUND,   /* no such entry, or its folder is missing */
  HOIST_ERROR_EXISTS,      /* the name is taken */
  HOIST_ERROR_BAD_NAME,
  HOIST_ERROR_TOO_LARGE,
  HOIST_ERROR_PARTS_GONE,     /* the server has forgotten an upload in parts */
  HOIST_ERROR_MISMATCH,       /* the server holds something other than what was sent */
  HOIST_ERROR_UNREADABLE,     /* the local file */
  HOIST_ERROR_SOURCE_CHANGED, /* the local file, while it was being read */
  HOIST_ERROR_SOURCE_MISSING, /* the drive or folder that was dropped */
  HOIST_ERROR_MAY_REPLACE,    /* the destination replaces taken names and cannot be asked first */
  HOIST_ERROR_IN_USE,         /* another Hoist process is uploading to the same place */
} HoistErrorCode;

GQuark hoist_error_quark (void);

/* g_set_error() for a return statement. */
#define HOIST_FAIL(error, code, ...) (g_set_error (error, HOIST_ERROR, code, __VA_ARGS__), FALSE)
#define HOIST_FAIL_NULL(error, code, ...)                                                          \
  (g_set_error (error, HOIST_ERROR, code, __VA_ARGS__), NULL)

/* Clears an error with @code. Returns whether none is left. @error itself may not be NULL. */
gboolean hoist_error_forgive (GError **error, HoistErrorCode code);

/* The setters do nothing to NULL or to an error of another domain; the getters give NULL or 0. */
void hoist_error_set_detail (GError *error, const char *format, ...) G_GNUC_PRINTF (2, 3);
const char *hoist_error_get_detail (const GError *error);
void hoist_error_set_retry_after (GError *error, guint seconds);
guint hoist_error_get_retry_after (const GError *error);
/* SHA-256 of the certificate that was not trusted, as colon-separated hex. */
void hoist_error_set_fingerprint (GError *error, const char *fingerprint);
const char *hoist_error_get_fingerprint (const GError *error);
