// The CRASH scale, and what a contract expects of a case.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace robust {

// Results store these numbers, so the order is fixed.
enum class Class : std::uint8_t {
  pass,
  catastrophic,
  restart,
  abort,
  silent,
  hindering,
  not_run,
  setup_failed
};
enum class Expected : std::uint8_t { succeed, fail, either, block, undefined };

inline constexpr std::array failure_classes{Class::catastrophic, Class::restart, Class::abort, Class::silent,
                                            Class::hindering};

inline constexpr std::array all_classes{Class::pass,    Class::catastrophic, Class::restart,
                                        Class::abort,   Class::silent,       Class::hindering,
                                        Class::not_run, Class::setup_failed};

std::string_view name_of(Class graded);
std::string_view name_of(Expected expected);
std::optional<Class> class_named(std::string_view name);

constexpr bool was_tried(Class graded) { return graded < Class::not_run; }
constexpr bool is_failure(Class graded) { return graded != Class::pass && was_tried(graded); }

struct Tally {
  std::array<std::uint64_t, 8> counts{};

  std::uint64_t& operator[](Class graded) { return counts.at(static_cast<size_t>(graded)); }
  std::uint64_t operator[](Class graded) const { return counts.at(static_cast<size_t>(graded)); }
  Tally& operator+=(const Tally& other);
  bool operator==(const Tally&) const = default;

  std::uint64_t failures() const;
  std::uint64_t cases() const { return (*this)[Class::pass] + failures(); }
};

}  // namespace robust
