// The rows that a covering array is drawn from: parameters whose values are numbers, and constraints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace robust::covering {

using Pick = std::uint16_t;  // The number of one of a parameter's values.
using Row = std::vector<Pick>;
using Rows = std::vector<Row>;

inline constexpr Pick unset = 0xffff;

struct Formula {
  enum class Form : std::uint8_t { table, all, any };
  struct Axis {
    size_t parameter;
    size_t stride;
  };

  Form form = Form::table;
  std::vector<Formula> parts;
  // A table holds of a row if `allowed` is true at the sum of its axes' picks times their strides.
  std::vector<Axis> axes;
  std::vector<bool> allowed;
};

struct Space {
  std::vector<size_t> sizes;  // None is 0.
  std::vector<Formula> constraints;
};

}  // namespace robust::covering
