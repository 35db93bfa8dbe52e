#pragma once

// Gives 0 if nothing is left of an earlier call.
int leak(int way, int closely);
