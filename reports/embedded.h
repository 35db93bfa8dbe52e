// Files of this folder that are compiled in, so that reading and rendering results needs no other file.
#pragma once

namespace robust::embedded {

extern const char* const schema_sql;
extern const char* const page_html;
extern const char* const page_css;
extern const char* const page_js;

}  // namespace robust::embedded
