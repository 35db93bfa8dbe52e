// The wrapper through which `robust inject --suite` makes a component's calls fail, after Haddox et al.
//
// A call fails in one of two ways. The wrapper may return an error that the contract states, in place of the
// call. Or the call is made, and something that it needs is denied it: the component then gives its own
// error, and is left in the state that goes with that.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sandbox/files.h"
#include "targets/faults/model.h"

namespace robust::inject {

class Component {
 public:
  // `suite` is as on the command line. Throws if none of the functions can be wrapped.
  Component(const std::string& suite, const std::vector<std::string>& only,
            const std::filesystem::path& data);

  std::filesystem::path wrapper() const { return folder_ / "component.so"; }
  const std::vector<CallShape>& functions() const { return functions_; }
  const std::vector<std::filesystem::path>& files() const { return files_; }  // Of a user's suite.
  const std::vector<std::filesystem::path>& libraries() const { return libraries_; }

 private:
  TemporaryFolder folder_;
  std::vector<CallShape> functions_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::filesystem::path> libraries_;
};

}  // namespace robust::inject
