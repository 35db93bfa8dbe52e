#include <array>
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

// A constant or an address takes several instructions to build.
class Registers {
 public:
  void follow(std::uint32_t instruction, std::uint32_t offset, Decoded& decoded) {
    std::uint64_t& written = values_.at(instruction & 31);
    const std::uint32_t shift = (instruction >> 21 & 3) * 16;
    const std::uint64_t part = std::uint64_t{instruction >> 5 & 0xffff} << shift;
    if ((instruction & 0x7f800000) == 0x52800000) {  // MOVZ
      written = part;
    } else if ((instruction & 0x7f800000) == 0x72800000) {  // MOVK
      if (!decoded.constants.empty() && decoded.constants.back().second == written)
        decoded.constants.pop_back();
      written = (written & ~(std::uint64_t{0xffff} << shift)) | part;
      decoded.constants.emplace_back(offset, written);
    } else if ((instruction & 0x9f000000) == 0x90000000) {  // ADRP
      const std::uint32_t pages = distance(instruction, 5, 19) | (instruction >> 29 & 3);
      written = std::uint32_t{(offset & ~0xfffU) + (pages << 12)};
      pages_ |= 1U << (instruction & 31);
    } else if ((instruction & 0xffc00000) == 0x91000000 &&
               (pages_ >> (instruction >> 5 & 31) & 1) != 0) {  // ADD
      decoded.addresses.emplace_back(offset, values_.at(instruction >> 5 & 31) + (instruction >> 10 & 0xfff));
      pages_ &= ~(1U << (instruction & 31));
    }
  }

 private:
  std::array<std::uint64_t, 32> values_{};
  std::uint32_t pages_ = 0;  // A bit for each that holds the address of a page.
};

}  // namespace

// The encodings are those of the Arm Architecture Reference Manual, C4.1.
void decode_aarch64(const std::vector<Routine>& routines, Decoded& decoded) {
  for (const Routine& routine : routines) {
    bool leads = true;
    Registers registers;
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
        registers.follow(instruction, offset, decoded);
        if (is(0x7fc0001f, 0x7100001f))
          decoded.constants.emplace_back(offset, instruction >> 10 & 0xfff);  // CMP
      }
    }
  }
}

}  // namespace robust
