// How an application's call ended, as its contract reads that.
#pragma once

#include <string>

#include "injectors/wrappers/real_call.h"

namespace robust {

// Declarations for a WrapperBody's `after`, whose `before` has set `errno_before`. They need c/component.h.
//   failed, succeeded   each is true only if that is certain
//   error, error_name   of a call that failed; the name is null if it is not known
//   errno_is_stale      errno is as it was before, so the call may or may not have set it
std::string outcome_text(const Contract& contract, RealCall& call);

}  // namespace robust
