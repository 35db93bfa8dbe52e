// Lets a reproducer run a program without harm to the machine, where `robust` itself is not at hand.
#pragma once

struct confinement {
  const char* system_root;  // Its /usr, /lib and the like are shown, with what they need of its /etc.
  char* const* visible;     // Paths that are shown read-only, if they exist. A null ends the list.
  const char* folder;       // Becomes the current folder. Like /tmp, it is in memory.
  const char* content;      // The folder on the host of which that starts as a copy.
};

// Returns in process 1 of new namespaces, with no network and nothing of the host that can be written.
// Programs that it executes have no privilege. The calling process waits for it, and exits as it does.
// If this machine does not allow all that, it says why and exits with 125.
void confine(const struct confinement* confinement);
