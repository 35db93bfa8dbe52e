#include "sandbox/guest/job.h"

#include <iomanip>
#include <sstream>

namespace robust::guest {
namespace {

// Writes fields to a std::ostream or reads them from a std::istream, so that one list serves both.
template <typename Stream>
struct Fields {
  Stream& stream;

  template <typename Plain>
  void plain(Plain&& value) {
    if constexpr (std::is_base_of_v<std::istream, Stream>) {
      stream >> value;
    } else {
      stream << value << '\n';
    }
  }

  template <typename... Each>
  void all(Each&... each) {
    (one(each), ...);
  }

  void one(std::integral auto& number) { plain(number); }
  void one(std::string& text) { plain(std::quoted(text)); }
  void one(std::filesystem::path& path) { plain(path); }
  void one(Visible& visible) { all(visible.host, visible.inside); }
  void one(Scratch& scratch) { all(scratch.inside, scratch.bytes, scratch.files); }

  void one(std::chrono::seconds& time) {
    auto count = time.count();
    plain(count);
    time = std::chrono::seconds(count);
  }

  template <typename Value>
  void one(std::optional<Value>& value) {
    bool is_there = value.has_value();
    plain(is_there);
    if (is_there) one(value ? *value : value.emplace());
  }

  template <typename Item>
  void one(std::vector<Item>& items) {
    size_t count = items.size();
    plain(count);
    items.resize(count);
    for (Item& item : items) one(item);
  }

  void one(Job& job) {
    Limits& limits = job.policy.limits;
    all(job.policy.system_root, job.policy.visible, job.policy.scratch, job.policy.supervises);
    all(limits.memory, limits.processes, limits.file_size, limits.descriptors, limits.address_space,
        limits.cpu);
    all(job.command.arguments, job.command.environment, job.command.folder, job.stream);
  }
};

}  // namespace

std::string text_of(Job job) {
  std::ostringstream text;
  Fields<std::ostream>{text}.one(job);
  return text.str();
}

Job job_from(const std::string& text) {
  Job job;
  std::istringstream stream(text);
  Fields<std::istream>{stream}.one(job);
  return job;
}

// A letter for the kind of ending, a byte for its number, and then what was said.
std::string text_of(const Departure& departure) {
  const auto with = [&](char kind, int number) {
    return std::string{kind, static_cast<char>(number)} + departure.said;
  };
  if (!departure.ending) return with('k', 0);
  if (const auto* exited = std::get_if<Exited>(&*departure.ending)) return with('e', exited->status);
  if (const auto* signalled = std::get_if<Signalled>(&*departure.ending)) return with('s', signalled->signal);
  return with('m', 0);
}

Departure departure_from(const std::string& text) {
  if (text.size() < 2) return {};
  Departure departure{.said = text.substr(2)};
  const int number = static_cast<unsigned char>(text[1]);
  if (text[0] == 'e') departure.ending = Exited{number};
  if (text[0] == 's') departure.ending = Signalled{number};
  if (text[0] == 'm') departure.ending = OutOfMemory{};
  return departure;
}

}  // namespace robust::guest
