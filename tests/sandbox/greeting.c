// A library, or with -DPROGRAM the program that needs it.
#include <stdio.h>

const char* greeting(void);

#ifdef PROGRAM
int main(void) { return puts(greeting()) < 0; }
#else
const char* greeting(void) { return "hello"; }
#endif
