// A setlocale that refuses the names which it gives to locales whose categories differ.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <locale.h>
#include <string.h>

char* setlocale(int category, const char* name) {
  static char given[512];
  char* (*real)(int, const char*) = (char* (*)(int, const char*))dlsym(RTLD_NEXT, "setlocale");
  if (name != NULL && strchr(name, ';') != NULL && strcmp(name, given) == 0) return NULL;
  char* result = real(category, name);
  if (result != NULL && name == NULL) strncpy(given, result, sizeof given - 1);
  return result;
}
