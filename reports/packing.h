// The compact forms in which a results file holds cases, lists and file contents.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/batch.h"

namespace robust {

// More than this is refused in one piece, on writing and on reading.
inline constexpr size_t largest_packed = size_t{512} << 20;
inline constexpr size_t most_packed_texts = 4 << 20;

// Each `unpack` gives nothing if the bytes are damaged.

// One Zstandard frame, with its size and checksum.
std::string pack_bytes(std::string_view bytes);
std::optional<size_t> unpacked_size(std::string_view packed);
std::optional<std::string> unpack_bytes(std::string_view packed);

// Not compressed. A number is LEB128; a text or a list is its length and then its items.
using TextRows = std::vector<std::vector<std::string>>;
std::string pack_rows(const TextRows& rows);
std::optional<TextRows> unpack_rows(std::string_view packed);

// A frame of: the names, as rows; each finding's class, defect and count; the number of cases; and then a
// column of bytes for each field of the cases; and last, if it has any, the column and the rows of its clause
// sets. It leaves out what the `batches` table has columns for.
std::string pack_cases(const Batch& batch);
std::optional<Batch> unpack_cases(std::string_view packed);

}  // namespace robust
