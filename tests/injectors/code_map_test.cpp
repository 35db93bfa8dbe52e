#include "injectors/fuzz/code_map.h"

#include <rapidcheck.h>

#include <set>

#include "injectors/fuzz/delivery.h"
#include "tests/testing.h"

using namespace robust;
using namespace std::string_view_literals;

namespace {

std::set<std::uint32_t> leaders_of(void (*decode)(const std::vector<Routine>&, Decoded&),
                                   std::string_view code, std::uint64_t constant) {
  Decoded decoded{.is_instruction = std::vector<bool>(200)};
  decode({{100, code}}, decoded);
  CHECK((decoded.constants.size() == 1 && decoded.constants[0].second == constant));
  return {decoded.leaders.begin(), decoded.leaders.end()};
}

}  // namespace

TEST_CASE("blocks start at targets of branches and after them, but not in padding") {
  // cmp $0x71, %al; je 1f; inc %eax; 1: ret; nop; ret
  CHECK(leaders_of(decode_x86_64, "\x3c\x71\x74\x02\xff\xc0\xc3\x90\xc3"sv, 0x71) ==
        std::set<std::uint32_t>{100, 104, 106, 108});
  // cmp w0, #0x71; 1: add w0, w0, #1; cbz w0, 1b; b.eq 2f; add w0, w0, #1; 2: ret; nop; ret
  CHECK(leaders_of(
            decode_aarch64,
            "\x1f\xc4\x01\x71\x00\x04\x00\x11\xe0\xff\xff\x34\x40\x00\x00\x54\x00\x04\x00\x11\xc0\x03\x5f\xd6"
            "\x1f\x20\x03\xd5\xc0\x03\x5f\xd6"sv,
            0x71) == std::set<std::uint32_t>{100, 104, 112, 116, 120, 128});
}

TEST_CASE("a file that is not a whole program has an empty map") {
  const TemporaryFolder folder;
  write_file(folder / "cut", read_file("/bin/sh").substr(0, 5000));
  CHECK(read_code_map(folder / "cut", true).blocks.empty());
  CHECK(read_code_map("/bin/sh", true).blocks.size() > 1000);
}

TEST_CASE("an input comes back from the results file as it went in") {
  CHECK(rc::check([](const std::string& bytes, const std::vector<std::vector<std::string>>& options,
                     const std::vector<std::string>& variables) {
    const Input input{bytes, options, variables};
    RC_ASSERT(bool{unpacked(packed(input)) == input});
  }));
  CHECK(testing::contains(testing::error_of([] { unpacked("1 99 short"); }), "damaged"));
}

TEST_CASE("constants and addresses that take several instructions of AArch64 are put together") {
  // mov w1, #0xb528; movk w1, #0xfd2f, lsl #16; adrp x2, . + 0x5000; add x2, x2, #0x18
  Decoded decoded{.is_instruction = std::vector<bool>(200)};
  decode_aarch64({{100, "\x01\xa5\x96\x52\xe1\xa5\xbf\x72\x22\x00\x00\xb0\x42\x60\x00\x91"sv}}, decoded);
  CHECK((decoded.constants.size() == 1 && decoded.constants[0].second == 0xfd2fb528));
  CHECK((decoded.addresses.size() == 1 && decoded.addresses[0].second == 0x5018));
}
