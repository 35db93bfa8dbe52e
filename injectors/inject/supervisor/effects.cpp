#include "injectors/inject/supervisor/effects.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/process_view.h"
#include "typevalues/random.h"

namespace robust::inject {
namespace {

using Role = ArgumentRole;

void write_word(pid_t thread, std::uint64_t address, std::uint64_t word) {
  write_memory(thread, address, std::as_bytes(std::span(&word, 1)));
}

bool flip_bit(pid_t thread, std::uint64_t address, std::uint64_t bit) {
  std::byte byte{};
  if (read_memory(thread, address + bit / 8, std::span(&byte, 1)) == 0) return false;
  byte ^= std::byte{1} << (bit % 8);
  return write_memory(thread, address + bit / 8, std::span(&byte, 1)) == 1;
}

Answer transfer_part(const ShapedCall& call, Operation operation) {
  Answer answer{.arguments = call.call.arguments};
  const auto buffer = buffer_of(call);
  // How much a read or a copy would move is not known beforehand, but one byte is less.
  const std::uint64_t part = buffer && operation == Operation::write ? (buffer->size + 1) / 2 : 1;
  if (const auto count = position_of(call.shape, Role::count)) {
    answer.arguments->at(*count) = part;
  } else if (buffer) {
    answer.arguments->at(*position_of(call.shape, Role::vector_count)) = buffer->part + 1;
    const std::uint64_t length_at =
        *call.argument(Role::vector) + buffer->part * sizeof(iovec) + offsetof(iovec, iov_len);
    write_word(call.thread, length_at, part);
    answer.after = [thread = call.thread, length_at, size = buffer->size](Registers&) {
      write_word(thread, length_at, size);
    };
  }
  return answer;
}

Answer lose_data(const ShapedCall& call, const Touch& touch, std::optional<off_t> size, int error) {
  // The name does not reach a file that is read-only by now, and Docker refuses to lend the descriptor.
  if (size && truncate(fmt::format("/proc/{}/fd/{}", call.thread, touch.descriptor).c_str(), *size) != 0)
    std::ignore = ftruncate(borrow_descriptor(call.process, touch.descriptor).get(), *size);
  return {.after = [error](Registers& registers) { registers.set_result(-error); }};
}

Answer interrupt(const Injection& injection, const ShapedCall& call) {
  const auto send = [process = call.process, thread = call.thread, signal = injection.signal] {
    tgkill(process, thread, signal);
  };
  if (injection.signal_only) return {.before = send};
  return {.result = -EINTR, .after = [send](Registers&) { send(); }};
}

Answer corrupt_argument(const Injection& injection, const ShapedCall& call) {
  Answer answer{.arguments = call.call.arguments};
  std::uint64_t& argument = answer.arguments->at(injection.argument);
  // Only the low half of a register counts for an int.
  const std::uint64_t flipped = argument ^ (std::uint64_t{1} << (injection.random % 32));
  const Effect effect = injection.fault.effect;
  argument = effect == Effect::zero_argument   ? 0
             : effect == Effect::fill_argument ? ~std::uint64_t{0}
                                               : flipped;
  return answer;
}

std::string flip_register(Registers& registers, Random random) {
  const auto general = registers.general();
  const NamedRegister& chosen = general[random.below(general.size())];
  const std::uint64_t bit = random.below(64);
  *chosen.value ^= 1ULL << bit;
  return fmt::format("bit {} of {}", bit, chosen.name);
}

// Only pages that are in use: a flip in one that was never touched would say nothing about the program.
std::string flip_memory(pid_t thread, Random random) {
  constexpr std::uint64_t present = 1ULL << 63;
  constexpr std::uint64_t largest_range = 4ULL
                                          << 30;  // Beyond that it is a reservation, such as a sanitizer's.
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const Descriptor map(open(fmt::format("/proc/{}/pagemap", thread).c_str(), O_RDONLY | O_CLOEXEC));
  const auto ranges = mapped_ranges(thread);
  std::vector<std::pair<std::uint64_t, const MappedRange*>> pages;
  for (const MappedRange& range : ranges) {
    if (!range.writable || range.shared || range.end - range.start > largest_range) continue;
    std::vector<std::uint64_t> states((range.end - range.start) / page, present);
    std::ignore = pread(map.get(), states.data(), states.size() * sizeof present,
                        static_cast<off_t>(range.start / page * sizeof present));
    for (size_t at = 0; at < states.size(); ++at) {
      if ((states[at] & present) != 0) pages.emplace_back(range.start + at * page, &range);
    }
  }
  if (pages.empty()) return {};
  const auto& [address, range] = pages[random.below(pages.size())];
  if (!flip_bit(thread, address, random.below(page * 8))) return {};
  return "a bit of " + (range->name.empty() ? "anonymous memory" : range->name);
}

// The program's own buffer is left as it was after a write: it is the disk that errs.
Answer flip_data(const ShapedCall& call, const Touch& touch, std::uint64_t random, std::string& flipped) {
  const auto buffer = buffer_of(call);
  if (!buffer) return {};
  const pid_t thread = call.thread;
  if (touch.operation == Operation::write) {
    const std::uint64_t bit = random % (buffer->size * 8);
    if (!flip_bit(thread, buffer->address, bit)) return {};
    flipped = "a bit written to " + touch.path;
    return {.after = [=](Registers&) { flip_bit(thread, buffer->address, bit); }};
  }
  return {.after = [=, path = touch.path, &flipped](Registers& registers) {
    if (registers.result() <= 0) return;
    const std::uint64_t size = std::min(buffer->size, static_cast<std::uint64_t>(registers.result()));
    if (flip_bit(thread, buffer->address, random % (size * 8))) flipped = "a bit read from " + path;
  }};
}

}  // namespace

std::optional<CallBuffer> buffer_of(const ShapedCall& call) {
  if (const auto address = call.argument(Role::buffer)) {
    return call.argument(Role::count) == 0U
               ? std::nullopt
               : std::optional(CallBuffer{*address, *call.argument(Role::count)});
  }
  const auto vector = call.argument(Role::vector);
  if (!vector) return std::nullopt;
  std::vector<iovec> parts(std::min<std::uint64_t>(*call.argument(Role::vector_count), 16));
  read_memory(call.thread, *vector, std::as_writable_bytes(std::span(parts)));
  for (size_t at = 0; at < parts.size(); ++at) {
    if (parts[at].iov_len > 0)
      return CallBuffer{reinterpret_cast<std::uint64_t>(parts[at].iov_base), parts[at].iov_len, at};
  }
  return std::nullopt;
}

bool has_data(const ShapedCall& call, const Touch& touch, bool has_unsynced_writes) {
  if (touch.operation == Operation::close) return has_unsynced_writes;
  const auto buffer = buffer_of(call);
  return buffer ? buffer->size > 1 : call.argument(Role::count) > 1U;
}

bool can_strike_within(const Fault& fault, const Touch& touch, bool has_data) {
  return suits_functions(fault) && applies_to(fault, touch.operation, touch.medium) &&
         (has_data || !needs_data(fault.effect));
}

// brk has no errors: it fails by returning the old break, as it does when it is asked for none.
Answer refuse_memory(const ShapedCall& call) {
  if (call.argument(Role::program_break)) return {.arguments = std::array<std::uint64_t, 6>{}};
  return {.result = -ENOMEM};
}

Answer carry_out(const Injection& injection, const ShapedCall& call, const Touch& touch,
                 std::optional<off_t> size_before_last_write, std::string& flipped) {
  const Random random(injection.random);
  const int error = injection.fault.error;
  switch (injection.fault.effect) {
    case Effect::fail:
    case Effect::fill_disk: break;
    case Effect::write_part_and_fill_disk:
    case Effect::transfer_part: return transfer_part(call, touch.operation);
    case Effect::lose_data: return lose_data(call, touch, size_before_last_write, error);
    case Effect::exhaust_memory: return refuse_memory(call);
    case Effect::disconnect:
      shutdown(borrow_descriptor(call.process, touch.descriptor).get(), SHUT_RDWR);
      break;
    case Effect::interrupt:
    case Effect::interrupt_despite_restart: return interrupt(injection, call);
    case Effect::zero_argument:
    case Effect::fill_argument:
    case Effect::flip_argument: return corrupt_argument(injection, call);
    case Effect::flip_register:
      return {
          .after = [random, &flipped](Registers& registers) { flipped = flip_register(registers, random); },
          .steps = injection.steps};
    case Effect::flip_memory:
      return {.after = [random, thread = call.thread,
                        &flipped](Registers&) { flipped = flip_memory(thread, random); },
              .steps = injection.steps};
    case Effect::flip_data: return flip_data(call, touch, injection.random, flipped);
  }
  return {.result = -error};
}

}  // namespace robust::inject
