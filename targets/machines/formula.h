// Expressions of a machine's model, which the harness evaluates: conditions over numbers and texts alone.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "targets/condition.h"

namespace robust {

// A number, a truth value or a text, whose bytes belong to a formula or to the memory that it was given.
struct Datum {
  std::int64_t number = 0;  // Of a text, its length.
  const char* bytes = nullptr;

  std::string_view text() const { return {bytes, static_cast<size_t>(number)}; }
};

// The term for one of the model's variables. Sort::pointer stands for text.
Condition variable_term(const std::string& name, size_t number, Sort sort);

// Lets conditions call length(), part() and the model's other functions.
void add_model_functions(Scope& scope);

// The first part of the condition that the model cannot know, such as `result` or `EOF`, or else null.
const Term* beyond_model(const Term& term);

class Formula {
 public:
  static constexpr size_t max_text_size = 16 << 10;

  Formula() = default;
  // Throws std::invalid_argument if it reaches beyond the model, or takes a text for a number.
  Formula(const Condition& condition, std::string place);

  Sort sort() const { return nodes_.back().sort; }
  // Throws if a number overflows or is divided by zero, or a text grows too long.
  Datum operator()(std::span<const Datum> variables, std::pmr::memory_resource& memory) const;

 private:
  enum class Operation : std::uint8_t;
  struct Node {
    Operation operation;
    Sort sort;
    std::uint32_t first = 0, second = 0, third = 0;
    Datum literal;
  };
  class Builder;
  class Evaluation;

  std::vector<Node> nodes_;  // The root is last.
  std::vector<std::shared_ptr<const std::string>> literals_;
  std::string place_;
};

}  // namespace robust
