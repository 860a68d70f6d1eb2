#include "ui/hoist-row-slot.h"

#include "ui/hoist-seats.h"

#define N_ROWS_IN_VIEW 8
#define FIRST_GUESS_AT_HEIGHT 56
/* Nobody can read rows that are replaced in every batch, so those stay for a while. */
#define NEXT_BATCH_MS 150
#define READING_MS 500

/* What the slots of one list share. */
typedef struct
{
  GtkWidget *list;
  GListModel *items;
  HoistJobState queue;
  HoistSeats *seats;
  gboolean refresh_queued;
  gint64 turned_over_at; /* when most rows last got another item */

  GPtrArray *filled; /* slots */
  GPtrArray *spare_rows;
  int usual_height;
  gboolean measured;
} Pool;

struct _HoistRowSlot
{
  GtkWidget parent_instance;

  Pool *pool;
  GObject *seat;
  GtkListItem *list_item; /* weak */
  GtkWidget *row;
  guint target; /* where the row's item is by now, or was when it went */
  gboolean gone;
  int height; /* of its last row, or 0 */
  guint resize_tick;
};

G_DEFINE_FINAL_TYPE (HoistRowSlot, hoist_row_slot, GTK_TYPE_WIDGET)

static void
pool_clear (Pool *pool)
{
  g_object_unref (pool->items);
  g_object_unref (pool->seats);
  g_ptr_array_unref (pool->filled);
  g_ptr_array_unref (pool->spare_rows);
}

static void
pool_release (Pool *pool)
{
  g_rc_box_release_full (pool, (GDestroyNotify) pool_clear);
}

static void queue_refresh (Pool *pool);

static guint
get_position (HoistRowSlot *self)
{
  return self->list_item != NULL ? gtk_list_item_get_position (self->list_item)
                                 : GTK_INVALID_LIST_POSITION;
}

static void
fill (HoistRowSlot *self)
{
  GPtrArray *spare = self->pool->spare_rows;
  g_autoptr (HoistItem) item = g_list_model_get_item (self->pool->items, get_position (self));

  if (self->row != NULL || item == NULL)
    return;

  /* That takes back the rows that have been scrolled away. */
  if (spare->len == 0)
    queue_refresh (self->pool);

  self->row = spare->len > 0 ? g_ptr_array_steal_index (spare, spare->len - 1)
                             : g_object_ref_sink (hoist_row_new (self->pool->queue));
  self->target = get_position (self);
  self->gone = FALSE;
  g_ptr_array_add (self->pool->filled, self);
  gtk_widget_set_parent (self->row, GTK_WIDGET (self));
  hoist_row_set_item (HOIST_ROW (self->row), item);
}

static void
empty (HoistRowSlot *self)
{
  GtkWidget *list_item = gtk_widget_get_parent (GTK_WIDGET (self));

  if (self->row == NULL)
    return;

  if (list_item != NULL)
    gtk_accessible_reset_property (GTK_ACCESSIBLE (list_item), GTK_ACCESSIBLE_PROPERTY_LABEL);
  hoist_row_set_item (HOIST_ROW (self->row), NULL);
  gtk_widget_unparent (self->row);
  g_ptr_array_remove (self->pool->filled, self);
  g_ptr_array_add (self->pool->spare_rows, g_steal_pointer (&self->row));
}

/* Returns whether it shows another item now. */
static gboolean
refresh_slot (HoistRowSlot *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (HoistItem) item = g_list_model_get_item (self->pool->items, get_position (self));
  gboolean focused = gtk_widget_get_focus_child (widget) != NULL;
  gboolean differs = item != hoist_row_get_item (HOIST_ROW (self->row));

  self->target = get_position (self);
  self->gone = FALSE;
  if (focused && differs)
    {
      /* A key or a click that was meant for one file must not reach the next. */
      empty (self);
      gtk_widget_grab_focus (gtk_widget_get_parent (widget));
      fill (self);
    }
  else if (item == NULL || (!focused && !gtk_widget_get_mapped (widget)))
    empty (self);
  else
    hoist_row_set_item (HOIST_ROW (self->row), item);

  return differs;
}

/* Out of sight it has no rows, as GTK 4.8 would let screen readers find them. */
static void
update_length (Pool *pool)
{
  hoist_seats_set_length (
    pool->seats, gtk_widget_get_mapped (pool->list) ? g_list_model_get_n_items (pool->items) : 0);
}

/* Moving seats can free any slot. */
static gboolean
is_filled (Pool *pool, gconstpointer slot)
{
  return g_ptr_array_find (pool->filled, slot, NULL);
}

static int
compare_positions (gconstpointer a, gconstpointer b)
{
  guint first = get_position (*(HoistRowSlot **) a);
  guint second = get_position (*(HoistRowSlot **) b);

  return (first > second) - (first < second);
}

/* Adds and removes seats between the rows that stay, so that each lands on its own item. The seat
 * with the focus always stays, or GTK would hand the focus to another file's button. */
static void
move_seats (Pool *pool, GPtrArray *slots)
{
  GtkAdjustment *scrolled = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (pool->list));
  guint gap = 0;

  g_ptr_array_sort (slots, compare_positions);
  for (guint i = 0; i < slots->len; i++)
    {
      HoistRowSlot *slot = slots->pdata[i];
      guint seat = is_filled (pool, slot) ? get_position (slot) : GTK_INVALID_LIST_POSITION;
      guint target;

      if (seat == GTK_INVALID_LIST_POSITION || MIN (seat, slot->target) < gap ||
          (slot->gone &&
           gtk_widget_get_parent (GTK_WIDGET (slot)) != gtk_widget_get_focus_child (pool->list)))
        continue;

      /* A list holds on to its top seat, so seats before that would arrive out of view. */
      if (gap == 0 && slot->target > seat && gtk_adjustment_get_value (scrolled) == 0)
        return;

      target = slot->target;
      hoist_seats_splice (pool->seats, gap, seat - MIN (seat, target), target - MIN (seat, target));
      gap = target + 1;
    }
}

/* Just before the layout: GTK 4.8 cannot scroll a list that has changed since its last. */
static gboolean
refresh (GtkWidget *list, GdkFrameClock *clock, gpointer user_data)
{
  Pool *pool = user_data;
  g_autoptr (GPtrArray) slots = g_ptr_array_copy (pool->filled, NULL, NULL);
  guint n_replaced = 0;

  move_seats (pool, slots);
  for (guint i = 0; i < slots->len; i++)
    if (is_filled (pool, slots->pdata[i]))
      n_replaced += refresh_slot (slots->pdata[i]);
  if (n_replaced > slots->len / 2)
    pool->turned_over_at = g_get_monotonic_time ();

  update_length (pool);
  pool->refresh_queued = FALSE;

  return G_SOURCE_REMOVE;
}

static gboolean
request_frame (gpointer list)
{
  gtk_widget_add_tick_callback (list, refresh, g_object_get_data (list, "pool"), NULL);

  return G_SOURCE_REMOVE;
}

static void
queue_refresh (Pool *pool)
{
  gint64 shown_ms = (g_get_monotonic_time () - pool->turned_over_at) / G_TIME_SPAN_MILLISECOND;

  if (pool->refresh_queued)
    return;

  pool->refresh_queued = TRUE;
  /* Waiting in a tick callback would cost sixty frames a second. */
  if (shown_ms < NEXT_BATCH_MS)
    g_timeout_add_full (G_PRIORITY_DEFAULT, READING_MS - shown_ms, request_frame,
                        g_object_ref (pool->list), g_object_unref);
  else
    request_frame (pool->list);
}

static void
items_changed (GtkWidget *list, guint position, guint removed, guint added)
{
  Pool *pool = g_object_get_data (G_OBJECT (list), "pool");

  for (guint i = 0; i < pool->filled->len; i++)
    {
      HoistRowSlot *slot = pool->filled->pdata[i];

      if (slot->target >= position + removed)
        slot->target += added - removed;
      else if (slot->target >= position)
        {
          slot->target = position;
          slot->gone = TRUE;
        }
    }

  if (gtk_widget_get_mapped (list))
    queue_refresh (pool);
}

static int
get_row_width (HoistRowSlot *self, int width)
{
  int least;

  gtk_widget_measure (self->row, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);

  return MAX (width, least);
}

static int
get_height (HoistRowSlot *self, int width)
{
  int height = self->height > 0 ? self->height : self->pool->usual_height;

  if (self->row != NULL)
    gtk_widget_measure (self->row, GTK_ORIENTATION_VERTICAL, get_row_width (self, width), NULL,
                        &height, NULL, NULL);

  return height;
}

static GtkSizeRequestMode
hoist_row_slot_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
hoist_row_slot_measure (GtkWidget *widget,
                        GtkOrientation orientation,
                        int for_size,
                        int *minimum,
                        int *natural,
                        int *minimum_baseline,
                        int *natural_baseline)
{
  gboolean asks_height_for_width = orientation == GTK_ORIENTATION_VERTICAL && for_size >= 0;

  *minimum = *natural = asks_height_for_width ? get_height (HOIST_ROW_SLOT (widget), for_size) : 0;
}

static gboolean
resize (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  HOIST_ROW_SLOT (widget)->resize_tick = 0;
  gtk_widget_queue_resize (widget);

  return G_SOURCE_REMOVE;
}

/* A list allocates only the rows that are in view. */
static void
hoist_row_slot_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (widget);

  fill (self);
  if (self->row == NULL)
    return;

  self->pool->measured = TRUE;
  self->height = self->pool->usual_height = get_height (self, width);
  gtk_widget_allocate (self->row, get_row_width (self, width), self->height, -1, NULL);

  if (self->height != height && self->resize_tick == 0)
    self->resize_tick = gtk_widget_add_tick_callback (widget, resize, NULL, NULL);
}

static gboolean
hoist_row_slot_focus (GtkWidget *widget, GtkDirectionType direction)
{
  fill (HOIST_ROW_SLOT (widget));

  return GTK_WIDGET_CLASS (hoist_row_slot_parent_class)->focus (widget, direction);
}

static void
hoist_row_slot_dispose (GObject *object)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (object);

  empty (self);
  g_clear_object (&self->seat);
  g_clear_weak_pointer (&self->list_item);
  g_clear_pointer (&self->pool, pool_release);

  G_OBJECT_CLASS (hoist_row_slot_parent_class)->dispose (object);
}

static void
hoist_row_slot_class_init (HoistRowSlotClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hoist_row_slot_dispose;
  widget_class->get_request_mode = hoist_row_slot_get_request_mode;
  widget_class->measure = hoist_row_slot_measure;
  widget_class->size_allocate = hoist_row_slot_size_allocate;
  widget_class->focus = hoist_row_slot_focus;
}

static void
hoist_row_slot_init (HoistRowSlot *self)
{
}

static void
set_up_slot (GtkListItemFactory *factory, GtkListItem *list_item, Pool *pool)
{
  HoistRowSlot *self = g_object_new (HOIST_TYPE_ROW_SLOT, NULL);

  self->pool = g_rc_box_acquire (pool);
  g_set_weak_pointer (&self->list_item, list_item);
  gtk_list_item_set_activatable (list_item, FALSE);
  gtk_list_item_set_child (list_item, GTK_WIDGET (self));
}

/* GTK 4.8 unbinds and binds a row whenever its position shifts. Emptying it then would lose the
 * focus, or a click that has begun. */
static void
bind_slot (GtkListItemFactory *factory, GtkListItem *list_item)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (gtk_list_item_get_child (list_item));

  if (!g_set_object (&self->seat, gtk_list_item_get_item (list_item)))
    return;

  empty (self);
  self->height = 0;

  /* A wrong guess at a height shows for a frame, and failed rows differ in theirs. */
  if (get_position (self) < N_ROWS_IN_VIEW &&
      (!self->pool->measured || self->pool->queue == HOIST_JOB_FAILED))
    fill (self);
}

void
hoist_row_slots_install (GtkListView *list, GListModel *items, HoistJobState queue)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  HoistSeats *seats = g_object_new (HOIST_TYPE_SEATS, NULL);
  g_autoptr (GtkNoSelection) selection = gtk_no_selection_new (G_LIST_MODEL (seats));
  Pool *pool = g_rc_box_new (Pool);

  *pool = (Pool){
    .list = GTK_WIDGET (list),
    .items = g_object_ref (items),
    .queue = queue,
    .seats = g_object_ref (seats),
    .filled = g_ptr_array_new (),
    .spare_rows = g_ptr_array_new_with_free_func (g_object_unref),
    .usual_height = FIRST_GUESS_AT_HEIGHT,
  };
  g_object_set_data_full (G_OBJECT (list), "pool", pool, (GDestroyNotify) pool_release);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_slot), pool);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_slot), NULL);
  g_signal_connect_swapped (list, "map", G_CALLBACK (update_length), pool);
  g_signal_connect_swapped (list, "unmap", G_CALLBACK (update_length), pool);
  g_signal_connect_object (items, "items-changed", G_CALLBACK (items_changed), list,
                           G_CONNECT_SWAPPED);
  gtk_list_view_set_factory (list, factory);
  gtk_list_view_set_model (list, GTK_SELECTION_MODEL (selection));
}
