// What a guest's init is to run, and how that ended, as text that passes between the two machines.
#pragma once

#include <string>

#include "sandbox/connection.h"

namespace robust::guest {

inline constexpr const char* job_file = "/job";

struct Job {
  Policy policy;
  Command command;  // Without descriptors.
  int stream = 0;
};

std::string text_of(Job job);
Job job_from(const std::string& text);

std::string text_of(const Departure& departure);
Departure departure_from(const std::string& text);

}  // namespace robust::guest
