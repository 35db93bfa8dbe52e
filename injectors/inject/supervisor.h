// The part of `robust inject` that runs inside the sandbox, as its process 1.
#pragma once

namespace robust::inject {

// Whether `robust` was started under the supervisor's name.
bool is_supervisor(const char* program);

// Serves the harness's requests until it hangs up.
[[noreturn]] void supervise();

}  // namespace robust::inject
