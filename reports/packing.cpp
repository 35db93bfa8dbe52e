#include "reports/packing.h"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>
#include <stdexcept>

namespace robust {
namespace {

constexpr int compression_level = 2;
constexpr size_t fixed_rows = 3;  // The form, the outcomes and the findings' ids. The parameters follow.

void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

template <typename ValueAt>
void put_column(std::string& out, size_t count, const ValueAt& value_at) {
  const size_t start = out.size();
  out.resize(start + count);
  char* column = out.data() + start;
  for (size_t at = 0; at < count; ++at) column[at] = static_cast<char>(value_at(at));
}

// Low bytes apart from high ones, which are nearly all alike.
template <typename ValueAt>
void put_wide_column(std::string& out, size_t count, const ValueAt& value_at) {
  put_column(out, count, value_at);
  put_column(out, count, [&](size_t at) { return value_at(at) >> 8; });
}

std::uint16_t wide_at(std::string_view column, size_t at) {
  return static_cast<std::uint16_t>(static_cast<unsigned char>(column[at]) |
                                    static_cast<unsigned char>(column[column.size() / 2 + at]) << 8);
}

// Past the end, it gives zeros and empty texts, and is no longer sound.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool sound() const { return sound_; }
  size_t left() const { return rest_.size(); }

  std::string_view take(std::uint64_t size) {
    sound_ = sound_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, sound_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::string_view byte = take(1);
      if (byte.empty()) return 0;
      value |= static_cast<std::uint64_t>(byte[0] & 0x7f) << shift;
      if ((byte[0] & 0x80) == 0) break;
    }
    return value;
  }

  TextRows rows() {
    TextRows all;
    for (std::uint64_t rows_left = number(); rows_left > 0 && has_room(); --rows_left) {
      std::vector<std::string>& row = all.emplace_back();
      for (std::uint64_t items = number(); items > 0 && has_room(); --items) row.emplace_back(take(number()));
    }
    return all;
  }

 private:
  // An empty text takes one byte here, and dozens in memory.
  bool has_room() { return sound_ = sound_ && ++items_ <= most_packed_texts; }

  std::string_view rest_;
  size_t items_ = 0;
  bool sound_ = true;
};

}  // namespace

std::string pack_bytes(std::string_view bytes) {
  if (bytes.size() > largest_packed) {
    throw std::runtime_error(fmt::format("cannot store {} bytes in one piece: the limit is {} MB",
                                         bytes.size(), largest_packed >> 20));
  }
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0)
    throw std::runtime_error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  packed.resize(size);
  return packed;
}

std::optional<size_t> unpacked_size(std::string_view packed) {
  // A block takes at least four bytes. The values that stand for errors are too large as well.
  const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > largest_packed || size > packed.size() / 4 * ZSTD_BLOCKSIZE_MAX) return std::nullopt;
  return size;
}

std::optional<std::string> unpack_bytes(std::string_view packed) {
  const std::optional<size_t> known = unpacked_size(packed);
  if (!known) return std::nullopt;
  const size_t size = *known;
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size()) != size) {
    return std::nullopt;
  }
  return bytes;
}

std::string pack_rows(const TextRows& rows) {
  std::string out;
  size_t items = 0;
  put_number(out, rows.size());
  for (const std::vector<std::string>& row : rows) {
    // A batch has two such lists.
    if ((items += 1 + row.size()) > most_packed_texts / 2)
      throw std::runtime_error(
          fmt::format("cannot store more than {} names in one list", most_packed_texts / 2));
    put_number(out, row.size());
    for (const std::string& item : row) {
      put_number(out, item.size());
      out += item;
    }
  }
  return out;
}

std::optional<TextRows> unpack_rows(std::string_view packed) {
  Unpacker in(packed);
  TextRows rows = in.rows();
  return in.sound() ? std::optional(std::move(rows)) : std::nullopt;
}

std::string pack_cases(const Batch& batch) {
  TextRows names{{batch.form}, batch.outcomes, {}};
  for (const Finding& finding : batch.findings) names.back().push_back(finding.id);
  for (const NamedValues& named : batch.parameters)
    names.emplace_back(named.values).push_back(named.parameter);
  std::string out = pack_rows(names);
  for (const Finding& finding : batch.findings) {
    put_number(out, static_cast<std::uint64_t>(finding.graded));
    put_number(out, finding.defect ? 1 : 0);
    put_number(out, finding.cases);
  }
  const std::vector<GradedCase>& cases = batch.cases;
  const size_t width = batch.parameters.size();
  put_number(out, cases.size());
  put_column(out, cases.size(), [&](size_t at) { return cases[at].expected; });
  put_column(out, cases.size(), [&](size_t at) { return cases[at].graded; });
  put_wide_column(out, cases.size(), [&](size_t at) { return cases[at].outcome; });
  put_wide_column(out, cases.size(), [&](size_t at) { return cases[at].finding; });
  for (size_t column = 0; column < width; ++column) {
    put_wide_column(out, cases.size(), [&](size_t at) { return batch.picks[at * width + column]; });
  }
  if (!batch.clause_sets.empty()) {
    put_wide_column(out, cases.size(), [&](size_t at) { return cases[at].clauses; });
    out += pack_rows(batch.clause_sets);
  }
  return pack_bytes(out);
}

std::optional<Batch> unpack_cases(std::string_view packed) {
  const std::optional<std::string> bytes = unpack_bytes(packed);
  if (!bytes) return std::nullopt;
  Unpacker in(*bytes);
  TextRows names = in.rows();
  if (names.size() < fixed_rows || names[0].size() != 1) return std::nullopt;
  Batch batch{.form = names[0][0], .outcomes = std::move(names[1])};
  for (std::string& id : names[2]) {
    Finding& finding = batch.findings.emplace_back(Finding{.id = std::move(id)});
    const std::uint64_t graded = in.number();
    if (graded > static_cast<std::uint64_t>(Class::setup_failed)) return std::nullopt;
    finding.graded = static_cast<Class>(graded);
    finding.defect = in.number() != 0;
    finding.cases = in.number();
  }
  for (size_t row = fixed_rows; row < names.size(); ++row) {
    if (names[row].empty()) return std::nullopt;
    std::string parameter = std::move(names[row].back());
    names[row].pop_back();
    batch.parameters.push_back({std::move(parameter), std::move(names[row])});
  }

  const size_t width = batch.parameters.size();
  const std::uint64_t count = in.number();
  if (!in.sound() || count > in.left() || count * (6 + 2 * width) > in.left()) return std::nullopt;
  const std::string_view expected = in.take(count);
  const std::string_view graded = in.take(count);
  const std::string_view outcomes = in.take(2 * count);
  const std::string_view findings = in.take(2 * count);
  batch.cases.resize(count);
  for (size_t at = 0; at < count; ++at) {
    batch.cases[at] = {static_cast<Expected>(expected[at]), static_cast<Class>(graded[at]),
                       wide_at(outcomes, at), wide_at(findings, at)};
  }
  batch.picks.resize(count * width);
  for (size_t column = 0; column < width; ++column) {
    const std::string_view picks = in.take(2 * count);
    for (size_t at = 0; at < count; ++at) batch.picks[at * width + column] = wide_at(picks, at);
  }
  if (in.left() > 0) {
    const std::string_view clauses = in.take(2 * count);
    for (size_t at = 0; at < clauses.size() / 2; ++at) batch.cases[at].clauses = wide_at(clauses, at);
    batch.clause_sets = in.rows();
  }
  return in.sound() && in.left() == 0 && batch.is_consistent() ? std::optional(std::move(batch))
                                                               : std::nullopt;
}

}  // namespace robust
