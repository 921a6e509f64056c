// The content-keyed cache on disk: adding, pinning, locking and eviction.

#include "engine/store.hpp"

#include "support/error.hpp"
#include "support/os/lock.hpp"
#include "support/os/process.hpp"

namespace orchestrate {
namespace {

constexpr const char* versioned_folder = "store-v1";
constexpr uint64_t block_size = 4096;
/// The standard content of CACHEDIR.TAG, which keeps backup programs out.
constexpr const char* cache_tag = "Signature: 8a477f597d28d172789f06886806bc55\n";

uint64_t on_disk(uint64_t size) { return (size / block_size + 1) * block_size; }

struct StoredFile {
  fs::path path;
  os::FileStatus status;
};

void list_stored(const fs::path& folder, std::vector<StoredFile>& files) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (is_digest(entry.path().filename().string())) {
      files.push_back({.path = entry.path(), .status = os::link_status(entry.path())});
    }
  }
}

void sort_newest_first(std::vector<StoredFile>& files) {
  std::ranges::sort(files, std::greater(), [](const StoredFile& file) { return file.status.modified_ns; });
}

} // namespace

uint64_t parse_size(const std::string& text, std::string_view source) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = upper(text.substr(digits));
  // The limits on digits keep the result within 64 bits.
  if (digits > 0 && digits <= 12 && unit.empty()) {
    return std::stoull(text);
  }
  if (digits > 0 && digits <= 8 && matches("[KMG]|[KMG]B|[KMG]IB", unit)) {
    const size_t powers_of_1024 = std::string_view("KMG").find(unit[0]) + 1;
    return std::stoull(text) << (10 * powers_of_1024);
  }
  throw UsageError("{}: '{}' is not a size such as 500M or 2G", source, text);
}

void link_or_copy(const fs::path& from, const fs::path& to, std::error_code& error) {
  fs::create_hard_link(from, to, error);
  if (error && error != std::errc::file_exists && os::copy_content(from, to)) {
    error.clear();
  }
}

fs::path Store::location() {
  if (const std::string chosen = os::variable("ORCHESTRATE_CACHE_DIR"); !chosen.empty()) {
    return fs::absolute(chosen);
  }
  const std::string caches = os::variable("XDG_CACHE_HOME");
  return fs::absolute(caches.empty() ? os::variable("HOME") + "/.cache" : caches) / "orchestrate";
}

uint64_t Store::size_limit() {
  const std::string chosen = os::variable(size_variable);
  return parse_size(chosen.empty() ? "2G" : chosen, size_variable);
}

Store::Store(const fs::path& folder, uint64_t limit) : root_(folder / versioned_folder), limit_(limit) {
  try {
    fs::create_directories(folder);
    os::force_directory(root_ / "scratch");
    // The lock keeps others from taking our new folder for a dead one before it is leased.
    const auto guard = os::lock_byte(root_ / "locks");
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root_ / "scratch")) {
      if (os::claim_if_unused(entry.path())) {
        fs::remove_all(entry.path(), ignored);
      }
    }
    scratch_ = os::make_unique_directory(root_ / "scratch");
    lease_ = os::take_lease(scratch_);
    if (!fs::exists(root_ / "CACHEDIR.TAG")) {
      os::write_file(root_ / "CACHEDIR.TAG", cache_tag);
    }
  } catch (const std::runtime_error& error) {
    throw Error("cannot use the store in {}: {}\nSet ORCHESTRATE_CACHE_DIR to a writable folder with free space.",
                folder.string(), error.what());
  }
}

Store::~Store() {
  std::error_code ignored;
  try {
    stay_within_limit();
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next build will try again
  }
  fs::remove_all(scratch_, ignored);
}

// A running total saves each build from walking the store.
void Store::stay_within_limit() {
  if (bytes_added_ == 0) {
    return;
  }
  const auto guard = os::lock_byte(root_ / "locks");
  const auto tally = decode_record(os::read_file(root_ / "size").value_or(""));
  // With no tally to go by, eviction makes a true one.
  uint64_t total = UINT64_MAX;
  if (tally && tally->size() == 1) {
    total = std::stoull(tally->front()) + bytes_added_;
  }
  if (total > limit_) {
    total = evict(limit_ / 10 * 8).bytes;
  }
  const fs::path file = temporary();
  os::write_file(file, encode_record({std::to_string(total)}));
  install(file, root_ / "size");
}

fs::path Store::temporary() { return scratch_ / std::to_string(next_name_++); }

fs::path Store::make_folder() {
  fs::path folder = temporary();
  fs::create_directory(folder);
  return folder;
}

fs::path Store::object(const Digest& digest) const { return root_ / "objects" / digest.substr(0, 2) / digest; }

void Store::install(const fs::path& file, const fs::path& target) {
  bytes_added_ += on_disk(os::status(file).size);
  // Eviction may remove the folder between the two steps, and damage may be in the way.
  std::error_code error;
  for (int attempt = 0; attempt < 3; ++attempt) {
    os::force_directory(target.parent_path());
    fs::rename(file, target, error);
    if (!error) {
      return;
    }
    std::error_code ignored;
    fs::remove_all(target, ignored);
  }
  throw fs::filesystem_error("cannot add to the store", target, error);
}

Digest Store::add_file(const fs::path& file) {
  Digest digest = digest_of_file(file);
  std::error_code error;
  link_or_copy(file, pinned(digest), error);
  if (error && error != std::errc::file_exists) {
    throw fs::filesystem_error("cannot keep", file, error);
  }
  install(file, object(digest));
  return digest;
}

Digest Store::add_bytes(std::string_view bytes) {
  const fs::path file = temporary();
  os::write_file(file, bytes);
  return add_file(file);
}

bool Store::pin(const Digest& digest) {
  if (!is_digest(digest)) {
    return false;
  }
  const fs::path candidate = temporary();
  std::error_code error;
  link_or_copy(object(digest), candidate, error);
  if (error || digest_of_file(candidate) != digest) {
    return false;
  }
  os::touch(object(digest));
  fs::rename(candidate, pinned(digest));
  return true;
}

std::vector<Strings> Store::records(const Digest& key) {
  std::vector<StoredFile> files;
  list_stored(root_ / "actions" / key, files);
  sort_newest_first(files);
  std::vector<Strings> intact;
  for (const auto& file : files) {
    // The key is in the record, so one that lands under another key is damage too.
    if (auto record = decode_record(os::read_file(file.path).value_or(""));
        record && !record->empty() && record->back() == key) {
      record->pop_back();
      intact.push_back(std::move(*record));
    }
  }
  return intact;
}

void Store::save_record(const Digest& key, const Strings& record) {
  Strings fields = record;
  fields.push_back(key);
  const std::string bytes = encode_record(fields);
  const fs::path target = root_ / "actions" / key / digest_of(bytes);
  if (os::read_file(target) == bytes) {
    os::touch(target);
    return;
  }
  const fs::path file = temporary();
  os::write_file(file, bytes);
  install(file, target);
}

Strings Store::note(const Digest& key) {
  return decode_record(os::read_file(root_ / "actions" / key / key).value_or("")).value_or(Strings());
}

void Store::replace_note(const Digest& key, const Strings& fields) {
  const fs::path file = temporary();
  os::write_file(file, encode_record(fields));
  install(file, root_ / "actions" / key / key);
}

os::Descriptor Store::lock(const Digest& key) {
  // `lock_byte` drops the two lowest bits; the third keeps every key off the byte that guards the store as a whole.
  return os::lock_byte(root_ / "locks", std::stoull(key.substr(0, 15), nullptr, 16) | 4U);
}

Store::Usage Store::evict(uint64_t limit) {
  std::vector<StoredFile> files;
  std::error_code ignored;
  for (const char* part : {"objects", "actions"}) {
    for (const auto& folder : fs::directory_iterator(root_ / part, ignored)) {
      list_stored(folder.path(), files);
    }
  }
  sort_newest_first(files);
  Usage usage;
  for (const auto& file : files) {
    const uint64_t size = on_disk(file.status.size);
    if (usage.freed == 0 && usage.bytes + size <= limit) {
      usage.bytes += size;
    } else {
      usage.freed += size;
      fs::remove(file.path, ignored);
      fs::remove(file.path.parent_path(), ignored); // only if it is empty
    }
  }
  return usage;
}

} // namespace orchestrate
