// Small doses of the two benchmarks that turn `robust` on itself. Each exits 1 if it finds anything.
#include "tests/testing.h"

using namespace robust;
using testing::contains;

namespace {

std::string passed(const std::string& name, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"env", "ROBUST=" + testing::robust_program().string(), "python3", "-B",
                                   testing::checkout() / "tests/bench" / name};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ToolOutput output = run_tool(command);
  INFO(output.out << output.err);
  CHECK(output.status == 0);
  return output.out;
}

}  // namespace

TEST_CASE("a job that is killed at a random moment loses nothing, and resumes") {
  CHECK(contains(passed("kills.py", {"3", "5"}), "3 of 3 kills"));
}

TEST_CASE("inject finds no defect in robust's own reading and writing") {
  const std::string table = passed("own_faults.py", {"--sample", "1", "report over", "merge"});
  CHECK(contains(table, "report over"));
  CHECK(contains(table, "merge"));
}
