// For the constructors of imported suites, which try arguments until the library accepts some.
#pragma once

#define ONE_OF(attempt, type, ...) \
  ((__typeof__(type)[]){__VA_ARGS__}[(attempt) % (sizeof((__typeof__(type)[]){__VA_ARGS__}) / sizeof(type))])
