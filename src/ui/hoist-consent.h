/* The questions that only the user can answer: whether to trust a certificate, to sign in over
 * plain HTTP, or to upload where files get replaced. */
#pragma once

#include <adwaita.h>

#include "destinations/hoist-config.h"

/* @config is the one that was asked about, with the consent added. */
typedef void (*HoistAgreedFunc) (gpointer owner, const HoistConfig *config);

/* FALSE if no consent would settle @error. @agreed is called only for a yes, and only while the
 * object @owner lives. */
gboolean hoist_consent_ask (GtkWindow *parent,
                            const HoistConfig *config,
                            const GError *error,
                            HoistAgreedFunc agreed,
                            gpointer owner);

/* Gives @config the consent that @from has. FALSE, and nothing is given, if their servers differ.
 */
gboolean hoist_consent_carry (HoistConfig *config, const HoistConfig *from);
