// From the threads' tallies to the profile, in an order that does not depend on which thread counted what.
#pragma once

#include "readers/formats.h"
#include "readers/pc_list/tally.h"

// False if the MOST_WORKERS tallies hold no sample.
bool pc_profile_build(struct reading *reading, const struct pc_tally *tallies);
