// What this kernel, and any container around us, lets `robust` use. Each is found by trying it.
#pragma once

namespace robust {

bool has_syscall_user_dispatch();
bool has_seccomp_notification();
bool has_ptrace();
bool has_kvm();
int landlock_version();  // 0 if there is no Landlock.

}  // namespace robust
