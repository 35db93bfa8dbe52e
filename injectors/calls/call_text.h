// The C for a contract's conditions and its call. Runners and reproducers are both written with this.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "targets/contract.h"

namespace robust {

class CallText {
 public:
  using FactText = std::function<std::string(const Term& parameter, const Term& fact)>;

  // `variables` holds the C name of each parameter.
  CallText(const Contract& contract, std::vector<std::string> variables, FactText fact)
      : contract_(contract), variables_(std::move(variables)), fact_(std::move(fact)) {}

  const std::string& variable(size_t parameter) const { return variables_[parameter]; }

  // An expression. After the call, it may use `result`, `errno_after`, `failed` and `error`.
  std::string operator()(const Condition& condition);

  // What old() has asked for since the last time, to be evaluated before the call.
  struct Old {
    std::string name;
    std::string expression;
  };
  std::vector<Old> take_olds() { return std::exchange(olds_, {}); }

  std::string function_pointer() const;  // A declaration for each function that is called, but no macro.
  std::string call() const;              // A statement, which declares `result` if there is one.
  std::string outcome();                 // Declares `failed` and `error`.
  bool has_result() const { return contract_.result_type != "void"; }

  // What a property has in place of call(). `stop` gives the statements that end the case at a claim that is
  // false, or, given null, at an assumption.
  std::string steps(const std::function<std::string(const Clause* claim)>& stop);
  bool is_among_steps(const Clause& claim) const;

 private:
  std::string with_variables(const std::string& call) const;
  std::string operand(const Condition& condition);
  std::string exact(const Condition& condition);
  std::string binary(const Term& term);

  const Contract& contract_;
  std::vector<std::string> variables_;
  FactText fact_;
  std::vector<Old> olds_;
  size_t old_count_ = 0;
};

// Those that are under test, and so are called through pointers.
std::set<std::string> functions_called(const Contract& contract);

// The headers that every generated file includes, whatever its values and conditions name.
const std::vector<std::string>& usual_headers();

// The numbers of the parameters whose type has one of these settings.
std::vector<size_t> parameters_with(const Contract& contract, std::initializer_list<Setting> settings);

// What the call may write through a pointer, as a condition's value, or "" if the parameter is no pointer.
std::string writable_size(CallText& text, const Parameter& parameter);

}  // namespace robust
