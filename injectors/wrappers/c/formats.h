// What can be known of a call of the printf or scanf family before it is made.
#pragma once

#include "pages.h"

// Whether the format, or an argument that it points to, lies in memory that the call cannot use.
RB_HIDDEN bool rb_print_faults(const void* format, size_t unit, va_list arguments);
RB_HIDDEN bool rb_scan_faults(const void* format, size_t unit, va_list arguments);

// How many bytes it would print, or 0 if it would fail. This formats everything once more.
RB_HIDDEN size_t rb_printed_length(const char* format, va_list arguments);

#define PRINT_FAULTS(format, arguments) rb_print_faults(format, sizeof *(format), arguments)
#define SCAN_FAULTS(format, arguments) rb_scan_faults(format, sizeof *(format), arguments)
#define PRINTED_LENGTH(format, arguments) rb_printed_length(format, arguments)
