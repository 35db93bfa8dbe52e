#include "reports/json_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace robust {

JsonWriter& JsonWriter::value(std::string_view text) {
  const auto is_plain = [](char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
  };
  if (std::ranges::all_of(text, is_plain)) {
    literal("\"").text_.append(text) += '"';
    return *this;
  }
  literal("");
  for (const char byte : nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)) {
    text_ += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
  }
  return *this;
}

JsonWriter& JsonWriter::fraction(double share) { return literal(fmt::format("{:.6g}", share)); }

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name).text_ += lined_depth_ > 0 ? ": " : ":";
  place_ = Place::after_key;
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  if (place_ == Place::later) text_ += ',';
  if (place_ != Place::after_key && depth_ <= lined_depth_) {
    text_.append("\n").append(depth_, ' ');
  } else if (place_ == Place::later && lined_depth_ > 0) {
    text_ += ' ';
  }
  text_ += text;
  place_ = Place::later;
  return *this;
}

void JsonWriter::open(char bracket) {
  literal({&bracket, 1});
  ++depth_;
  place_ = Place::first;
}

JsonWriter& JsonWriter::close(char bracket) {
  if (depth_-- <= lined_depth_ && place_ != Place::first) text_.append("\n").append(depth_, ' ');
  text_ += bracket;
  place_ = Place::later;
  return *this;
}

}  // namespace robust
