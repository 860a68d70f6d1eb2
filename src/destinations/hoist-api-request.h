/* A profile's request, with its templates filled in. No I/O. */
#pragma once

#include "destinations/hoist-profile.h"
#include "transport/hoist-transport.h"

typedef struct
{
  GString *url;
  SoupMessageHeaders *headers;
  HoistBody *body;    /* NULL if there is none, or if the file is sent as it is */
  HoistBody *encoded; /* the file inside a JSON body */
} HoistApiRequest;

/* @file outlives the request. Without one, {content} is left empty. */
HoistApiRequest *hoist_api_request_new (const HoistProfile *profile,
                                        const HoistCall *call,
                                        const HoistValues *values,
                                        HoistBody *file,
                                        GError **error);
void hoist_api_request_free (HoistApiRequest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistApiRequest, hoist_api_request_free)
