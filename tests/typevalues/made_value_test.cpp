#include "typevalues/made_value.h"

#include <algorithm>

#include "tests/testing.h"
#include "typevalues/c_text.h"

namespace robust {
namespace {

using enum RandomValues::Stream;

TEST_CASE("a made value's name is one plain word, and gives its data back") {
  for (const RandomValues& recipe :
       {RandomValues{bytes}, RandomValues{text}, RandomValues{integer}, RandomValues{real}}) {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      const std::string data = random_data(recipe, seed);
      const std::string name = made_name(recipe, data);
      REQUIRE(made_data(recipe, name) == data);
      REQUIRE(std::ranges::all_of(
          name, [](char one) { return one > ' ' && one < 0x7f && one != ',' && one != '=' && one != '"'; }));
    }
  }
  CHECK(made_name({text}, "a b" + std::string(300, 'x')) == "text(a%20bx{300})");
}

TEST_CASE("a name that the recipe cannot make is refused") {
  for (const char* name : {"", "int", "int()", "int(1", "int(1.5)", "int(99999999999999999999)", "text(1)"})
    CHECK(!made_data({integer}, name));
  for (const char* name :
       {"text({3})", "text(a{0})", "text(a{3)", "text(%0)", "text(%00)", "text(a{60000}b{60000})"})
    CHECK(!made_data({text}, name));
  CHECK(!made_data({real}, "real(inf)"));
}

TEST_CASE("a number shrinks to its threshold") {
  const auto shrunk_to = [](std::int64_t start, std::int64_t threshold) {
    return integer_in(simplest({integer}, data_of(start), [&](const std::string& data) {
      const std::int64_t number = integer_in(data);
      return (threshold < 0 ? number <= threshold : number >= threshold) ? Trial::holds : Trial::fails;
    }));
  };
  CHECK(shrunk_to(INT64_MAX, 4097) == 4097);
  CHECK(shrunk_to(INT64_MIN, -3) == -3);
  CHECK(shrunk_to(9, 0) == 0);
}

TEST_CASE("a value's first string literal gives the search its text") {
  CHECK(first_string_in(R"(f('"', "a\tb\x41\101\"", "second"))") == "a\tbAA\"");
  CHECK(!first_string_in("letters(16)"));
}

}  // namespace
}  // namespace robust
