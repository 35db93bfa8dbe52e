#include <cstring>

#include "injectors/fuzz/code_map.h"

namespace robust {
namespace {

// A branch's distance in bytes: a signed count of instructions in `width` bits from bit `first`.
std::uint32_t distance(std::uint32_t instruction, int first, int width) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(instruction << (32 - first - width)) >>
                                    (32 - width)) *
         4;
}

}  // namespace

// The encodings are those of the Arm Architecture Reference Manual, C4.1.
void decode_aarch64(const std::vector<Routine>& routines, Decoded& decoded) {
  for (const Routine& routine : routines) {
    bool leads = true;
    for (std::uint32_t within = 0; within + 4 <= routine.code.size(); within += 4) {
      std::uint32_t instruction = 0;
      std::memcpy(&instruction, &routine.code[within], sizeof instruction);
      const auto is = [instruction](std::uint32_t mask, std::uint32_t bits) {
        return (instruction & mask) == bits;
      };
      const std::uint32_t offset = routine.offset + within;
      if (is(0xffe0001f, 0xd4200000)) continue;  // BRK
      decoded.is_instruction[offset] = true;
      if (instruction == 0xd503201f) continue;  // NOP
      if (leads) decoded.leaders.push_back(offset);
      leads = true;
      if (is(0xfc000000, 0x14000000)) {  // B
        decoded.leaders.push_back(offset + distance(instruction, 0, 26));
      } else if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000)) {  // B.cond, CBZ, CBNZ
        decoded.leaders.push_back(offset + distance(instruction, 5, 19));
      } else if (is(0x7e000000, 0x36000000)) {  // TBZ, TBNZ
        decoded.leaders.push_back(offset + distance(instruction, 5, 14));
      } else {
        leads = is(0xffbf0000, 0xd61f0000);  // BR, RET
        if (is(0x7fc0001f, 0x7100001f))
          decoded.constants.emplace_back(offset, instruction >> 10 & 0xfff);  // CMP
      }
    }
  }
}

}  // namespace robust
