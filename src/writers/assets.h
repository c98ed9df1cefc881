// The scripts and styles under web/src. web/web.cmake joins each script with its imports.
#pragma once

#include "base/str.h"

extern const struct str page_script, page_style, svg_script, svg_style;
