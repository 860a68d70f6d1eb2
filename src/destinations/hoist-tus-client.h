/* The requests of tus 1.0. An upload that the server has forgotten is HOIST_ERROR_PARTS_GONE. */
#pragma once

#include "destinations/hoist-destination.h"

typedef struct _HoistTusChecksum HoistTusChecksum;

/* Constant once connected. */
typedef struct
{
  HoistTransport *transport; /* not owned */
  GUri *endpoint;
  char *authorization;              /* may be NULL */
  const HoistTusChecksum *checksum; /* may be NULL */
  gint64 max_size;                  /* not above 0 if there is none */
  gboolean can_terminate;
  gboolean can_create_with_content;
} HoistTusClient;

/* Asks what the server offers. The bearer @token may be NULL, and goes to this origin alone. */
gboolean hoist_tus_client_connect (HoistTusClient *self,
                                   HoistTransport *transport,
                                   const char *url,
                                   const char *token,
                                   GCancellable *cancellable,
                                   GError **error);
void hoist_tus_client_clear (HoistTusClient *self);

/* How much of an upload the server holds, and of what @length. */
gboolean hoist_tus_client_fetch_offset (const HoistTusClient *self,
                                        const char *url,
                                        goffset *offset,
                                        goffset *length,
                                        GCancellable *cancellable,
                                        GError **error);
gboolean hoist_tus_client_terminate (const HoistTusClient *self,
                                     const char *url,
                                     GCancellable *cancellable,
                                     GError **error);
/* Sends @body at @offset, and moves that on by what the server took. */
gboolean hoist_tus_client_append (const HoistTusClient *self,
                                  const HoistTarget *target,
                                  const char *url,
                                  HoistBody *body,
                                  goffset *offset,
                                  GCancellable *cancellable,
                                  GError **error);
/* Returns the new upload's URL. @body may be NULL. */
char *hoist_tus_client_create (const HoistTusClient *self,
                               const HoistTarget *target,
                               HoistBody *body,
                               goffset *offset,
                               GCancellable *cancellable,
                               GError **error);
