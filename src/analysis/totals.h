// What the finished tree of a view adds up to. Recursion counts once: only the outermost call adds to a total.
#pragma once

#include "analysis/view.h"

// Gives each row its total, and the view its edges if it shows them.
void totals_sum(struct view *view);
