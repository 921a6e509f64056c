// Hashing, and the record format: a digest of the rest, then each field as `<length>:<bytes>`.
// Keys and stored files are made of these, so any change here discards every user's store.

#include "support/digest.hpp"

#include "support/os/files.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>

namespace orchestrate {
namespace {

constexpr size_t digest_length = 32;

Digest hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

std::string delimit(const Strings& fields) {
  constexpr size_t room_for_length = 8;
  size_t size = digest_length; // which a record gains
  for (const auto& field : fields) {
    size += room_for_length + field.size();
  }
  std::string bytes;
  bytes.reserve(size);
  for (const auto& field : fields) {
    bytes.append(std::to_string(field.size())).append(1, ':').append(field);
  }
  return bytes;
}

} // namespace

bool is_digest(std::string_view text) {
  return text.size() == digest_length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Digest digest_of(std::string_view bytes) { return hexadecimal(XXH3_128bits(bytes.data(), bytes.size())); }

uint64_t short_digest(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Digest digest_of_fields(const Strings& fields) { return digest_of(delimit(fields)); }

Digest digest_of_file(const std::filesystem::path& path) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  const bool opened =
      os::read_chunks(path, [&](std::string_view chunk) { XXH3_128bits_update(&state, chunk.data(), chunk.size()); });
  return opened ? hexadecimal(XXH3_128bits_digest(&state)) : Digest();
}

std::string encode_record(const Strings& fields) {
  std::string bytes = delimit(fields);
  bytes.insert(0, digest_of(bytes));
  return bytes;
}

std::optional<Strings> decode_record(std::string_view bytes) {
  if (bytes.size() < digest_length || bytes.substr(0, digest_length) != digest_of(bytes.substr(digest_length))) {
    return std::nullopt;
  }
  Strings fields;
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data() + digest_length; at != end;) {
    size_t length = 0;
    const auto [colon, error] = std::from_chars(at, end, length);
    const bool fits = error == std::errc() && length < static_cast<size_t>(end - colon);
    const bool has_leading_zero = *at == '0' && colon > at + 1;
    if (!fits || *colon != ':' || has_leading_zero) {
      return std::nullopt;
    }
    fields.emplace_back(colon + 1, length);
    at = colon + 1 + length;
  }
  return fields;
}

} // namespace orchestrate
