/* AWS Signature Version 4 for S3, with an unsigned payload. Not for two threads at once. */
#pragma once

#include <libsoup/soup.h>

#include "destinations/hoist-aws.h"

#define HOIST_SIGV4_KEY_SIZE 32

typedef struct
{
  HoistAwsKeys keys;
  char *region;
  char *scope; /* that @key was derived for; clear it when the keys change */
  guint8 key[HOIST_SIGV4_KEY_SIZE];
} HoistSigner;

void hoist_signer_clear (HoistSigner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HoistSigner, hoist_signer_clear)

/* Signs all of @headers and adds its own to them, again if need be. @url must be canonical: all but
 * unreserved characters escaped, and a query of sorted "name=value" pairs. @now is Unix seconds. */
void hoist_signer_sign (
  HoistSigner *self, const char *method, const char *url, SoupMessageHeaders *headers, gint64 now);
