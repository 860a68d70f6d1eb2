/* Decides which certificates one destination accepts.
 *
 * Before 2.80, glib-networking parses the whole trust store for each connection that is given it,
 * at about 10 ms and 4 MB. So only the first connection is. Later ones must show the very
 * certificate that passed then, and are made again with the store if they show another. */
#pragma once

#include "transport/hoist-error.h"

typedef struct _HoistTrust HoistTrust;

/* @ca_file takes the place of the system's authorities. Either may be NULL. */
HoistTrust *hoist_trust_new (const char *ca_file, const char *pinned_fingerprint, GError **error);
void hoist_trust_free (HoistTrust *self);

/* Must precede the first TLS connection of the process. */
void hoist_trust_prepare (void);
GTlsDatabase *hoist_trust_get_store (HoistTrust *self);
/* Whether a connection can hope to do without the store. */
gboolean hoist_trust_has_verified (HoistTrust *self);
/* @flags are what the connection found, with or without the store. */
gboolean hoist_trust_check (HoistTrust *self,
                            const char *host,
                            GTlsCertificate *certificate,
                            GTlsCertificateFlags flags,
                            GError **error);
