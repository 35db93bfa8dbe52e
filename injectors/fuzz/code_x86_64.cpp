#include <capstone/capstone.h>

#include <charconv>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "injectors/fuzz/code_map.h"

namespace robust {
namespace {

// Capstone's text is several times cheaper than its details.
bool read_number(std::string_view text, std::uint64_t& number) {
  const char* end = text.data() + text.size();
  return text.starts_with("0x") && std::from_chars(text.data() + 2, end, number, 16).ptr == end;
}

void decode(csh decoder, cs_insn& instruction, const Routine& routine, Decoded& decoded) {
  // The C library describes its return from a signal from one byte early, within the padding before it.
  if (routine.code.substr(std::min<size_t>(1, routine.code.size())).starts_with("\x48\xc7\xc0\x0f")) return;
  const auto* code = reinterpret_cast<const std::uint8_t*>(routine.code.data());
  size_t size = routine.code.size();
  std::uint64_t next = routine.offset;
  bool leads = true;
  while (cs_disasm_iter(decoder, &code, &size, &next, &instruction)) {
    const std::string_view name = instruction.mnemonic;
    const std::string_view operands = instruction.op_str;
    if (name == "int3") continue;
    decoded.is_instruction[instruction.address] = true;
    if (name == "nop") continue;
    if (leads) decoded.leaders.push_back(static_cast<std::uint32_t>(instruction.address));
    // What follows a jump or a return is a case of a switch, if nothing else leads there.
    leads = name.starts_with('j') || name.ends_with("jmp") || name.ends_with("ret");
    std::uint64_t number = 0;
    if (leads && read_number(operands, number)) decoded.leaders.push_back(static_cast<std::uint32_t>(number));
    // An inlined memcmp loads or xors its constants, and compares long ones in a vector register.
    const bool is_comparison = name == "cmp" || name == "movabs";
    if ((is_comparison || name == "xor" || name == "mov") &&
        read_number(operands.substr(operands.rfind(' ') + 1), number) &&
        (is_comparison || name == "xor" || number > 0xffffff)) {
      decoded.constants.emplace_back(instruction.address, number);
    }
    constexpr std::string_view relative = "[rip + ";
    const bool takes_address =
        name == "lea" || name.ends_with("pcmpeqb") || name.ends_with("pxor") || name.ends_with("movdqa");
    const size_t start = takes_address ? operands.find(relative) : std::string_view::npos;
    if (start != std::string_view::npos &&
        read_number(operands.substr(0, operands.size() - 1).substr(start + relative.size()), number)) {
      decoded.addresses.emplace_back(instruction.address, next + number);
    }
  }
}

}  // namespace

void decode_x86_64(const std::vector<Routine>& routines, Decoded& decoded) {
  static std::mutex guard;  // Capstone 4 fills shared tables at first use.
  const std::lock_guard lock(guard);
  csh decoder = 0;
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
    throw std::runtime_error("cannot start Capstone");
  const std::unique_ptr<csh, decltype(&cs_close)> owner(&decoder, cs_close);
  const auto release = [](cs_insn* instruction) { cs_free(instruction, 1); };
  const std::unique_ptr<cs_insn, decltype(release)> instruction(cs_malloc(decoder), release);
  for (const Routine& routine : routines) decode(decoder, *instruction, routine, decoded);
}

}  // namespace robust
