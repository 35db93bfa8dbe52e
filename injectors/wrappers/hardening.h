// Chooses and writes the checks of a hardening wrapper, from contracts and what a run found.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "classifiers/batch.h"
#include "injectors/wrappers/evidence.h"
#include "injectors/wrappers/real_call.h"

namespace robust {

class Hardening {
 public:
  // The reason for the findings that only `keep_going` guards.
  static constexpr std::string_view cannot_report = "it is not known to have a way to report an error";

  // `contracts` are those of the functions to guard and of those with a lifetime. They must outlive this.
  Hardening(std::span<const Contract> contracts, const Support& support, const Toolchain& toolchain,
            const std::filesystem::path& data, bool keep_going);

  // Adds the checks that the function's batches call for.
  void guard(const std::string& function, std::span<const Batch> batches);
  bool has_checks() const { return !guarded_.empty(); }
  void build(const std::string& title, const std::filesystem::path& output);

  std::string why_unguarded(const Finding& finding) const;  // "" if a check stands against it.
  const std::vector<std::filesystem::path>& libraries() const { return interposer_.libraries(); }

 private:
  struct Check {
    std::string condition;
    std::string refusal;   // Statements.
    std::string obstacle;  // If there is no check, why not.
  };

  Check check(const Contract& contract, size_t number, const RunEvidence& evidence, RealCall& call) const;
  std::string refusal(const Contract& contract, const std::string& error, const RunEvidence& evidence,
                      RealCall& call) const;
  bool is_presumed(const Clause& clause) const;
  void follow_handles(const Contract& contract);
  void watch(std::string_view table);
  std::string usual_error(const Contract& contract, const std::string& condition) const;

  std::filesystem::path runtime_;
  Toml knowledge_;
  Interposer interposer_;
  bool keep_going_;
  bool needs_proof_of_freeing_ = false;
  std::map<std::string, std::vector<const Contract*>> forms_;
  WrapperLibrary library_;
  std::map<std::string, std::string> guarded_;    // A finding's id to its function.
  std::map<std::string, std::string> obstacles_;  // By the id of a finding.
};

}  // namespace robust
