// Writes JSON as it goes: a document tree of a full run costs more than all the rest of its report.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace robust {

class JsonWriter {
 public:
  // The items of containers up to this depth get a line each.
  explicit JsonWriter(unsigned lined_depth) : lined_depth_(lined_depth) {}

  // Bytes that are not UTF-8 become U+FFFD, and `<` is escaped, so that the JSON can lie in an HTML page.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(std::uint64_t number) { return literal(std::to_string(number)); }
  JsonWriter& value(std::floating_point auto share) { return fraction(share); }
  JsonWriter& value(std::same_as<bool> auto truth) { return literal(truth ? "true" : "false"); }
  JsonWriter& literal(std::string_view text);  // It must be JSON already.

  JsonWriter& key(std::string_view name);
  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  template <typename Body>
  JsonWriter& object(const Body& body) {
    open('{');
    body();
    return close('}');
  }
  // `each` writes the item, or nothing to leave it out.
  template <typename Items, typename Each>
  JsonWriter& array(const Items& items, const Each& each) {
    open('[');
    for (const auto& item : items) each(item);
    return close(']');
  }
  template <typename Items>
  JsonWriter& values(const Items& items) {
    return array(items, [&](const auto& item) { value(item); });
  }
  // `fields` writes those of one item.
  template <typename Items, typename Fields>
  JsonWriter& objects(const Items& items, const Fields& fields) {
    return array(items, [&](const auto& item) { object([&] { fields(item); }); });
  }

  const std::string& text() const { return text_; }

 private:
  JsonWriter& fraction(double share);
  void open(char bracket);
  JsonWriter& close(char bracket);

  enum class Place : std::uint8_t { first, later, after_key };

  std::string text_;
  unsigned lined_depth_;
  unsigned depth_ = 0;
  Place place_ = Place::after_key;
};

}  // namespace robust
