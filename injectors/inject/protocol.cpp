#include "injectors/inject/protocol.h"

#include <boost/pfr/core.hpp>
#include <cstring>
#include <span>
#include <stdexcept>

#include "sandbox/descriptor.h"

namespace robust::inject {
namespace {

// Both ends are of the same build, so plain values travel as their bytes.
template <typename Value>
concept Plain = std::is_trivially_copyable_v<Value>;
template <typename Value>
concept Record = std::is_aggregate_v<Value> && !Plain<Value>;

constexpr std::uint64_t largest_message = std::uint64_t{1} << 30;

class Writer {
 public:
  std::string bytes = std::string(sizeof(std::uint64_t), '\0');  // Its size goes first.

  void put(const Plain auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void put(const Record auto& record) {
    boost::pfr::for_each_field(record, [this](const auto& field) { this->put(field); });
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <Record Item>
  void put(const std::optional<Item>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <typename Item>
  void put(const std::vector<Item>& items) {
    put(items.size());
    for (const Item& item : items) put(item);
  }
  void put(const FileChanges& changes) {
    put(changes.size());
    for (const auto& [path, change] : changes) {
      put(path);
      put(change);
    }
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void get(Plain auto& value) {
    std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
  }
  void get(Record auto& record) {
    boost::pfr::for_each_field(record, [this](auto& field) { this->get(field); });
  }
  void get(std::string& text) { text = take(next<size_t>()); }
  template <Record Item>
  void get(std::optional<Item>& item) {
    if (next<bool>()) item = next<Item>();
  }
  template <typename Item>
  void get(std::vector<Item>& items) {
    for (auto left = next<size_t>(); left > 0; --left) items.push_back(next<Item>());
  }
  void get(FileChanges& changes) {
    for (auto left = next<size_t>(); left > 0; --left) get(changes[next<std::string>()]);
  }

 private:
  template <typename Value>
  Value next() {
    Value value{};
    get(value);
    return value;
  }

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = rest_.substr(size);  // Throws if the message is too short.
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

template <typename Message>
bool send_message(int channel, const Message& message) {
  Writer writer;
  writer.put(message);
  const std::uint64_t size = writer.bytes.size() - sizeof size;
  std::memcpy(writer.bytes.data(), &size, sizeof size);
  return write_all(channel, std::as_bytes(std::span(writer.bytes)));
}

template <typename Message>
bool receive_message(int channel, Message& message) {
  std::uint64_t size = 0;
  if (!read_all(channel, std::as_writable_bytes(std::span(&size, 1))) || size > largest_message) return false;
  std::string bytes(size, '\0');
  if (!read_all(channel, std::as_writable_bytes(std::span(bytes)))) return false;
  try {
    message = {};
    Reader(bytes).get(message);
    return true;
  } catch (const std::out_of_range&) {
    return false;
  }
}

template bool send_message(int, const Setup&);
template bool send_message(int, const Request&);
template bool send_message(int, const Reply&);
template bool receive_message(int, Setup&);
template bool receive_message(int, Request&);
template bool receive_message(int, Reply&);

}  // namespace robust::inject
