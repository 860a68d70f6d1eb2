/* libFuzzer's entry points, for the one fuzz-NAME.c of a program to include. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

__attribute__ ((constructor)) static void
make_warnings_fatal (void)
{
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
}
