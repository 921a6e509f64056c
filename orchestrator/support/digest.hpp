#pragma once

#include "support/text.hpp"

#include <filesystem>
#include <optional>

/// Digests of content, and a format for records that notices damage.
namespace orchestrate {

/// An XXH3-128 hash as 32 hexadecimal digits.
using Digest = std::string;

bool is_digest(std::string_view text);

Digest digest_of(std::string_view bytes);

/// 64 bits, for what is only ever compared with a few thousand others. Each seed gives another hash.
uint64_t short_digest(std::string_view bytes, uint64_t seed = 0);

/// Each field is delimited, so that neighbours cannot merge.
Digest digest_of_fields(const Strings& fields);

/// Empty when the file cannot be opened.
Digest digest_of_file(const std::filesystem::path& path);

/// The format of everything the tool remembers: length-prefixed fields and a checksum.
std::string encode_record(const Strings& fields);

/// Nothing when the bytes were cut or altered.
std::optional<Strings> decode_record(std::string_view bytes);

} // namespace orchestrate
