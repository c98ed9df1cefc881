// Firmware knows neither its file nor its bias, but it does know where one function is. That places the given symbols.
#pragma once

#include "objects/catalog.h"
#include "readers/recording/records.h"

// Sets the bias of each given source that holds the firmware, and refuses one of another build.
struct error *firmware_place(const struct recording *recording, const struct recorded_module *firmware,
                             const struct catalog *catalog);
