// What every test file needs: Catch2, the built `robust`, and small C programs to aim it at.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/files.h"
#include "sandbox/tool.h"

namespace robust::testing {

std::filesystem::path checkout();
std::filesystem::path robust_program();

// Runs the built `robust` in `folder`.
ToolOutput robust(const std::vector<std::string>& arguments, const std::filesystem::path& folder);

// Compiles `source`, a path below tests/, with `cc`. Throws the compiler's message if that fails.
std::filesystem::path compile(const std::filesystem::path& source, const std::filesystem::path& output,
                              const std::vector<std::string>& flags = {});

// The message of the exception that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace robust::testing
