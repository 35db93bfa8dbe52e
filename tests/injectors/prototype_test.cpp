#include "injectors/wrappers/prototype.h"

#include <random>

#include "tests/testing.h"

namespace robust {
namespace {

using Types = std::vector<std::string>;

const std::string declarations = R"(
  typedef int handler(int);
  struct pair { int (*first)(int); int second; };
  static inline int own(int a) { return a; }
  int (*variable)(int);
  int unprototyped();
  extern unsigned long plain(const char *__restrict text, size_t, unsigned n) __attribute__((nonnull(1)));
  int scan(const char *format, ...);
  int scan(const char *format, ...) __asm__("" "__isoc99_scan");
  void (*install(int number, void (*action)(int)))(int);
  png_uint (shielded)(struct pair pairs[2], char *const list[], int matrix[][3], int compare(void *, void *));
  __attribute__((__noreturn__)) void leave(void);
)";

TEST_CASE("prototypes are read in each way that C writes them") {
  const Prototypes read = read_prototypes("#pragma pack(1)\n" + declarations);
  CHECK(read.size() == 5);
  CHECK(read.at("plain") == Prototype{"plain", "unsigned long", {"const char *", "size_t", "unsigned"}});
  CHECK(read.at("scan") == Prototype{"__isoc99_scan", "int", {"const char *"}, true});
  CHECK(read.at("install") == Prototype{"install", "void (*)(int)", {"int", "void (*)(int)"}});
  CHECK(read.at("shielded").result == "png_uint");
  CHECK(read.at("shielded").parameters ==
        Types{"struct pair *", "char *const *", "int (*)[3]", "int (*)(void *, void *)"});
  CHECK(read.at("leave") == Prototype{"leave", "void", {}, false, false});
}

TEST_CASE("damage to later declarations does not disturb an earlier one") {
  const std::vector<CToken> tokens = c_tokens(declarations);
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string text = "int sound(long a);";
    for (const CToken& token : tokens)
      text.append(random() % 8 == 0 ? tokens[random() % tokens.size()].text : token.text) += ' ';
    REQUIRE(read_prototypes(text).at("sound").parameters == Types{"long"});
  }
}

}  // namespace
}  // namespace robust
