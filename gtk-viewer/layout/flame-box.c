/* Turns ranges of time into whole pixels, and merges boxes that are too narrow to tell apart. */

#include "gtk-viewer/layout/flame-box.h"

graphene_rect_t
flame_box_place (const FlameViewport *viewport, FlameRange range, float y, float height)
{
  double left = flame_viewport_get_x (viewport, range.start_ns) + 0.5;
  double right = flame_viewport_get_x (viewport, range.end_ns) + 0.5;
  int x = (int) CLAMP (left, 0, viewport->width - 1);
  int end = (int) CLAMP (right, x + 1, viewport->width);

  return (graphene_rect_t){ { x, y }, { end - x, height } };
}

void
flame_boxes_add (GArray *boxes, const FlameBox *box)
{
  FlameBox *last = boxes->len > 0 ? &g_array_index (boxes, FlameBox, boxes->len - 1) : NULL;

  if (last == NULL || last->kind != FLAME_BOX_MERGED || box->kind != FLAME_BOX_MERGED ||
      last->rect.origin.y != box->rect.origin.y ||
      last->rect.origin.x + last->rect.size.width < box->rect.origin.x)
    {
      g_array_append_vals (boxes, box, 1);
      return;
    }

  last->rect.size.width = box->rect.origin.x + box->rect.size.width - last->rect.origin.x;
  last->flags |= box->flags;
  if (last->name != box->name)
    last->name = 0;
}
