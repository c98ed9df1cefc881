// The events of a Chrome trace of any length, in order, parsed on all cores.
#pragma once

#include "base/input.h"
#include "readers/chrome/events.h"

// The event's texts last only for the call. It returns false to stop early.
typedef bool event_taker(void *context, const struct chrome_event *event);

// `*is_cut` tells whether the text ended where the format does not allow it.
struct error *chrome_events_read(struct input *input, event_taker *take, void *context, bool *is_cut);
