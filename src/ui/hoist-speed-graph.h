/* A small graph of the last half minute's speed. It has no timer of its own. */
#pragma once

#include <gtk/gtk.h>

#define HOIST_TYPE_SPEED_GRAPH (hoist_speed_graph_get_type ())
G_DECLARE_FINAL_TYPE (HoistSpeedGraph, hoist_speed_graph, HOIST, SPEED_GRAPH, GtkWidget)

void hoist_speed_graph_record (HoistSpeedGraph *self, double bytes_per_second);
