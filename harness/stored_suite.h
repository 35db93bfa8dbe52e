// A user's suite inside its results file, so that later commands need neither it nor its headers.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>

#include "injectors/calls/toolchain.h"
#include "reports/results.h"
#include "reports/store.h"
#include "sandbox/files.h"
#include "targets/suite.h"

namespace robust {

// `name` and `profile` are as the suite was opened with. `inputs` are the files that the runner was built
// from.
void store_suite(Store& store, const Suite& suite, const std::string& name, const std::string& profile,
                 const std::set<std::string>& inputs);

class StoredSuite {
 public:
  explicit StoredSuite(const Results& results);

  std::vector<Contract> contracts();
  const Support& support() const { return suite_.support(); }
  // Of the run's own flags it has only those that name folders, macros and libraries: a results file may come
  // from anywhere, and must not choose what the compiler runs.
  const Toolchain& toolchain() const { return toolchain_; }

 private:
  std::string original(const std::string& path) const;

  TemporaryFolder folder_;
  Suite suite_;
  Toolchain toolchain_;
};

}  // namespace robust
