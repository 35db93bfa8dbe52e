// The statements by which a wrapper keeps c/handles.h's table of the handles that are live and dead.
#pragma once

#include "injectors/wrappers/real_call.h"

namespace robust {

bool asks_of_handles(const WrapperLibrary& library);

// Empty if the call neither creates a handle nor is known to destroy one. With `needs_proof`, a handle is
// dead only if `free` is seen to take it.
WrapperBody handle_notes(const Contract& contract, std::span<const Contract* const> forms,
                         const Interposer& interposer, bool needs_proof);

bool destroys_handle(const Contract& contract);  // And that is no guess.

}  // namespace robust
