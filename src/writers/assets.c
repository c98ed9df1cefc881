#include "writers/assets.h"

static const unsigned char page_script_bytes[] = {
#embed "joined_main.js"
};
static const unsigned char page_style_bytes[] = {
#embed "page.css"
};
static const unsigned char svg_script_bytes[] = {
#embed "joined_svg.js"
};
static const unsigned char svg_style_bytes[] = {
#embed "svg.css"
};

const struct str page_script = {(const char *)page_script_bytes, sizeof page_script_bytes};
const struct str page_style = {(const char *)page_style_bytes, sizeof page_style_bytes};
const struct str svg_script = {(const char *)svg_script_bytes, sizeof svg_script_bytes};
const struct str svg_style = {(const char *)svg_style_bytes, sizeof svg_style_bytes};
