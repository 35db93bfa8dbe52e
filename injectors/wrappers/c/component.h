// Tells an application's calls into the wrapped libraries from those that the libraries make themselves.
#pragma once

#include "wrapper.h"

// False until the wrapper's constructor has run, and for the loader and the wrapper itself. So a wrapper that
// acts only on the application's calls may use any function.
RB_HIDDEN bool rb_is_application(const void* caller);

RB_HIDDEN const char* rb_errno_name(long error);  // Null if it is not known.
