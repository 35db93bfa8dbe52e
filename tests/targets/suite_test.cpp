#include "targets/suite.h"

#include <functional>

#include "tests/testing.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using testing::contains;

// A suite file of the test's own, with the built-in types and groups at hand.
class Written {
 public:
  explicit Written(const std::string& text, const std::string& support = "") {
    write_file(folder_ / "suite.toml", text);
    write_file(folder_ / "own.h", support);
    suite_.emplace(folder_ / "suite.toml", "posix", testing::checkout());
    contracts_ = suite_->contracts({});
  }

  const Contract& operator[](size_t number) const { return contracts_.at(number); }
  const Support& support() const { return suite_->support(); }

 private:
  TemporaryFolder folder_;
  std::optional<Suite> suite_;
  std::vector<Contract> contracts_;
};

std::string refusal(const std::string& body) {
  return testing::error_of([&] { const Written written("header = \"a.h\"\n[f]\n" + body); });
}

TEST_CASE("the built-in suite loads whole, with either profile") {
  for (const char* profile : {"linux", "posix"}) {
    Suite suite("posix", profile, testing::checkout());
    CHECK(suite.contracts({}).size() > 1000);
    CHECK(suite.dictionary().all().size() > 100);
  }
}

TEST_CASE("a mistake in a suite is named, with its line") {
  const std::string plain = "signature = \"int (int n, string s)\"\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"signature = \"int (fdd fd)\"", R"(suite.toml:3: unknown type "fdd" (did you mean "fd"?))"},
      {"signature = \"int fd\"", "suite.toml:3: a signature looks like"},
      {"signature = \"int (output p)\"", "is generic"},
      {"signature = \"int (int n, int n)\"", "two parameters are named"},
      {plain + "report = \"errno\"", R"(suite.toml:4: unknown key "report" (did you mean "reports"?))"},
      {plain + "undefined.a = \"!s.termnated\"", R"(no fact "termnated" (did you mean "terminated"?))"},
      {plain + "undefined.a = \"n & 1\"", "is not a truth value"},
      {plain + "undefined.a = \"m > 0\"", "unknown name \"m\""},
      {plain + "undefined.a = \"result > 0\"", "evaluated before the call"},
      {plain + "ensures.a = \"same_text(s)\"", "takes 2 arguments, not 1"},
      {plain + "ensures.a = \"system(s) == 0\"", "unknown support function \"system\""},
      {plain + "ensures.a = \"n == 1; n\"", "unexpected \";\""},
      {plain + "ensures.a = \"*n == 1\"", "is not a pointer"},
      {plain + "ensures.a = \"" + std::string(500, '(') + "\"", "nested more than 64 deep"},
      {plain + "uses = [\"strng(s)\"]", R"(unknown group "strng" (did you mean "string"?))"},
      {plain + "uses = [\"g(s)\"]\n[group.g]\nparameters = [\"p\"]\nuses = [\"g(p)\"]",
       "groups use each other"},
      {plain + "only.n = [\"once\"]", "has no value \"once\""},
      {plain + "shall_fail.a = { error = [\"E; x\"] }", "is not the name of a constant"},
      {"signature = \"int (t a)\"\n[type.t]\ninherits = [\"t\"]", "inherits from itself"},
      {"signature = ", "suite.toml:3: "},
  };
  for (const auto& [body, message] : mistakes) {
    const std::string said = refusal(body);
    CAPTURE(body, said);
    CHECK(contains(said, message));
  }
}

TEST_CASE("names that double in size are refused before they fill memory") {
  std::string body = "signature = \"int (int a0)\"\n";
  for (int i = 1; i < 60; ++i)
    body += "let.a" + std::to_string(i) + " = \"a" + std::to_string(i - 1) + " + a" + std::to_string(i - 1) +
            "\"\n";
  CHECK(contains(refusal(body), "more than 4096 terms"));
}

TEST_CASE("groups, families and inheritance fill in a contract") {
  const Written written(R"toml(header = "a.h"
    [type.small]
    inherits = ["boolean"]
    without = ["no"]
    values.three = "3"
    ["get{x}"]
    each = [{ x = "a", t = "small" }, { x = "b", t = "output<long>" }]
    signature = "int ({t} v, buffer b, size n)"
    shall_fail.empty = { when = "n == 0", error = ["EINVAL"] }
    uses = ["fills(b, n * 2)"]
  )toml");
  CHECK(written[0].function == "geta");
  CHECK(written[0].parameters[0].type->value_names() == std::vector<std::string>{"yes", "three"});
  CHECK(written[1].parameters[0].type->c == "long *");
  CHECK(written[1].call == "getb(v, b, n)");
  CHECK(to_text(written[1].clauses[0]) == "undefined.b.too_small when b.room == 0 || b.room < n * 2");
  CHECK(to_text(written[1].parameters[1].writes) == "n * 2");
  CHECK(written[0].clauses[1].cause == written[1].clauses[1].cause);
}

TEST_CASE("a generic type hands its argument to a generic parent") {
  const Written written(R"toml(header = "a.h"
    [type.cell]
    inherits = ["output"]
    values.zero = "OBJECT({T}, 0)"
    [f]
    signature = "int (cell<long> p)"
  )toml");
  const Type& type = *written[0].parameters[0].type;
  CHECK(type.c == "long *");
  for (const Value& value : type.values) CHECK(!contains(value.make, "{T}"));
}

TEST_CASE("C gets just the support definitions that it uses, each after its own needs") {
  const Written written("header = \"a.h\"\nsupport = [\"own.h\"]\n[f]\nsignature = \"int ()\"",
                        "#include <x.h>\r\n\r\nenum { FIRST_OWN, SECOND_OWN };\r\n\r\n// Why.\r\nstatic "
                        "inline int inner_own(int outer_own) {\r\n\r\n"
                        "  return outer_own + SECOND_OWN; /* } */\r\n}\r\n\r\nstatic inline bool "
                        "outer_own(void) { return inner_own('}'); }\r\n\r\nint unused_own;\r\n");
  const Support none;
  Support::Needs needs(written.support(), none);
  needs.add("inner_own(1) + outer_own()");
  REQUIRE(needs.definitions().size() == 3);
  CHECK(needs.definitions()[0].text.starts_with("enum"));
  CHECK(needs.definitions()[1].text.starts_with("// Why."));
  CHECK(needs.definitions()[2].headers == std::vector<std::string>{"x.h"});
  CHECK(written.support().find("outer_own")->sort == Sort::truth);
}

std::string shape_of(const Condition& term) {
  std::string shape = "(" + term->text;
  for (const Condition& operand : term->operands) shape += shape_of(operand);
  return shape + ")";
}

TEST_CASE("operators bind as documented, and any tree survives being printed and parsed") {
  const Support support;
  const Scope scope{support};
  CHECK(shape_of(parse_condition("A & B == C => D => !E", scope)) == "(=>(==(&(A)(B))(C))(=>(D)(!(E))))");
  CHECK(to_text(parse_condition("A in [1, 2] && B", scope)) == "(A == 1 || A == 2) && B");

  Random random(7);
  const std::function<std::string(bool, int)> any = [&](bool truth, int depth) -> std::string {
    const auto of = [&](const std::vector<std::string>& marks) { return marks[random.below(marks.size())]; };
    if (depth == 0) return truth ? of({"true", "failed"}) : of({"1", "errno", "'x'", "0x1p-3"});
    switch (random.below(4)) {
      case 0: return (truth ? "!(" : of({"-(", "~("})) + any(truth, depth - 1) + ")";
      case 1:
        return "(" + any(true, depth - 1) + ") ? (" + any(truth, depth - 1) + ") : (" +
               any(truth, depth - 1) + ")";
      case 2:
        return "(" + any(false, depth - 1) + ")" + (truth ? of({"<", "=="}) : of({"-", "*", "<<", "|"})) +
               "(" + any(false, depth - 1) + ")";
      default:
        return truth ? "(" + any(true, depth - 1) + ")" + of({"&&", "||", "=>"}) + "(" +
                           any(true, depth - 1) + ")"
                     : any(false, 0);
    }
  };
  for (int trial = 0; trial < 300; ++trial) {
    const Condition tree = parse_condition(any(true, 4), scope);
    REQUIRE(shape_of(parse_condition(to_text(tree), scope)) == shape_of(tree));
  }
}

}  // namespace
}  // namespace robust
