// Reads ELF's tables.

#include "support/elf.hpp"

#include "support/byte_source.hpp"
#include "support/error.hpp"

#include <elf.h>

#include <charconv>
#include <cstring>

namespace orchestrate::elf {
namespace {

using binary::ByteSource;
using binary::require;
using binary::Unreadable;

class Reader {
public:
  explicit Reader(ByteSource bytes) : bytes_(std::move(bytes)), text_allowance_(bytes_.size()) {}

  /// Call this first. The other questions rest on the tables that it finds.
  SharedLibrary read() {
    const auto header = bytes_.record<Elf64_Ehdr>(0);
    require(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0);
    require(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB);
    if (header.e_machine == EM_X86_64) {
      library_.machine = "x86_64";
    } else if (header.e_machine == EM_AARCH64) {
      library_.machine = "aarch64";
    }
    read_segments(header);
    read_dynamic_entries();
    read_sections(header);
    return std::move(library_);
  }

  Symbols symbols() {
    require(!symbols_.empty());
    // Names may share their endings, so together they can be larger than a small file.
    text_allowance_ = 16 * bytes_.size();
    Symbols found;
    for (const Elf64_Sym& symbol : symbols_) {
      const unsigned binding = ELF64_ST_BIND(symbol.st_info);
      if (symbol.st_shndx != SHN_UNDEF && binding != STB_LOCAL) {
        found.defined.push_back(text(dynamic_strings_, symbol.st_name));
      } else if (symbol.st_shndx == SHN_UNDEF && binding == STB_GLOBAL) {
        found.needed.push_back(text(dynamic_strings_, symbol.st_name));
      }
    }
    return found;
  }

  /// `content` is a copy of the file.
  void remove_run_paths(const Strings& folders, std::string& content) {
    std::vector<Elf64_Dyn> kept;
    for (const Elf64_Dyn& entry : entries_) {
      const bool is_run_path = entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH;
      if (!is_run_path || !shorten_run_paths(entry.d_un.d_val, folders, content).empty()) {
        kept.push_back(entry);
      }
    }
    // Zeros end the table.
    kept.resize(entries_.size());
    std::memcpy(content.data() + entries_offset_, kept.data(), kept.size() * sizeof(Elf64_Dyn));
  }

private:
  static bool text_starts_with(const std::vector<char>& strings, uint64_t index, std::string_view prefix) {
    require(index < strings.size());
    return std::string_view(strings.data() + index, strings.size() - index).starts_with(prefix);
  }

  /// The text that starts at `index` of a string table.
  std::string text(const std::vector<char>& strings, uint64_t index) {
    require(index < strings.size());
    const std::string_view rest(strings.data() + index, strings.size() - index);
    const size_t length = rest.find('\0');
    require(length != std::string_view::npos && length < text_allowance_);
    text_allowance_ -= length + 1;
    return std::string(rest.substr(0, length));
  }

  /// Dynamic entries give addresses in memory. This finds the place in the file.
  uint64_t offset_of(uint64_t address) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz) {
        return segment.p_offset + (address - segment.p_vaddr);
      }
    }
    throw Unreadable();
  }

  /// Rewrites the list at `index` of the dynamic strings where it lies, and returns what is left of it.
  std::string shorten_run_paths(uint64_t index, const Strings& folders, std::string& content) {
    std::string before = text(dynamic_strings_, index);
    Strings kept = split(before, ":");
    if (std::erase_if(kept, [&](const std::string& folder) { return contains(folders, folder); }) == 0) {
      return before;
    }
    // A linker stores a name such as "lib" as the ending of any longer text, and such an ending must stay.
    uint64_t room = before.size();
    for (const Elf64_Sym& symbol : symbols_) {
      if (symbol.st_name > index) {
        room = std::min(room, symbol.st_name - index);
      }
    }
    std::string after = join(kept, ":");
    require(after.size() < room);
    content.replace(strings_offset_ + index, room, after + std::string(room - after.size(), '\0'));
    return after;
  }

  void read_segments(const Elf64_Ehdr& header) {
    require(header.e_phentsize == sizeof(Elf64_Phdr));
    segments_ = bytes_.table<Elf64_Phdr>(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    for (const Elf64_Phdr& segment : segments_) {
      require(segment.p_type != PT_LOAD || bytes_.holds_range(segment.p_offset, segment.p_filesz));
    }
  }

  /// Finds them as the dynamic loader does, through the segments, which no stripping removes.
  void read_dynamic_entries() {
    const auto segment = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
    require(segment != segments_.end());
    entries_offset_ = segment->p_offset;
    entries_ = bytes_.table<Elf64_Dyn>(entries_offset_, segment->p_filesz);
    entries_.erase(std::ranges::find(entries_, DT_NULL, &Elf64_Dyn::d_tag), entries_.end());
    const auto has = [&](Elf64_Sxword tag) { return std::ranges::count(entries_, tag, &Elf64_Dyn::d_tag) > 0; };
    const auto value_of = [&](Elf64_Sxword tag) {
      const auto entry = std::ranges::find(entries_, tag, &Elf64_Dyn::d_tag);
      require(entry != entries_.end());
      return entry->d_un.d_val;
    };

    strings_offset_ = offset_of(value_of(DT_STRTAB));
    dynamic_strings_ = bytes_.table<char>(strings_offset_, value_of(DT_STRSZ));
    library_.passes_on_run_paths = has(DT_RPATH) && !has(DT_RUNPATH);
    for (const Elf64_Dyn& entry : entries_) {
      if (entry.d_tag == DT_SONAME) {
        library_.soname = text(dynamic_strings_, entry.d_un.d_val);
      } else if (entry.d_tag == DT_NEEDED) {
        library_.needed.push_back(text(dynamic_strings_, entry.d_un.d_val));
      } else if (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH) {
        add_run_paths(text(dynamic_strings_, entry.d_un.d_val));
      } else if (entry.d_tag == DT_VERNEED) {
        read_needed_versions(offset_of(entry.d_un.d_ptr));
      }
    }
  }

  /// Keeps empty entries, since the loader takes those for the current folder.
  void add_run_paths(const std::string& folders) {
    for (size_t start = 0; start <= folders.size();) {
      const size_t end = std::min(folders.find(':', start), folders.size());
      library_.run_paths.push_back(folders.substr(start, end - start));
      start = end + 1;
    }
  }

  /// A chain of libraries, each with a chain of versions. A link is the distance to the next record, or 0 at the end.
  void read_needed_versions(uint64_t library_offset) {
    Elf64_Verneed library{};
    do {
      library = bytes_.record<Elf64_Verneed>(library_offset);
      uint64_t version_offset = library_offset + library.vn_aux;
      Elf64_Vernaux version{};
      do {
        version = bytes_.record<Elf64_Vernaux>(version_offset);
        library_.needed_versions.push_back(text(dynamic_strings_, version.vna_name));
        version_offset += version.vna_next;
      } while (version.vna_next != 0);
      library_offset += library.vn_next;
    } while (library.vn_next != 0);
  }

  /// A library loads without its table of sections, so one that has none is still a library.
  void read_sections(const Elf64_Ehdr& header) {
    if (header.e_shnum == 0) {
      return;
    }
    require(header.e_shentsize == sizeof(Elf64_Shdr) && header.e_shstrndx < header.e_shnum);
    const auto sections = bytes_.table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto symbols = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    if (symbols != sections.end()) {
      symbols_ = bytes_.table<Elf64_Sym>(symbols->sh_offset, symbols->sh_size);
      read_python_modules();
    }
    if (header.e_shstrndx == SHN_UNDEF) {
      return;
    }
    const auto names = bytes_.table<char>(sections[header.e_shstrndx].sh_offset, sections[header.e_shstrndx].sh_size);
    const auto comments = std::ranges::find_if(
        sections, [&](const Elf64_Shdr& section) { return text_starts_with(names, section.sh_name, ".comment"); });
    if (comments != sections.end()) {
      read_cuda_majors(*comments);
    }
  }

  void read_python_modules() {
    constexpr std::string_view prefix = "PyInit_";
    for (const Elf64_Sym& symbol : symbols_) {
      if (symbol.st_shndx != SHN_UNDEF && text_starts_with(dynamic_strings_, symbol.st_name, prefix)) {
        library_.python_modules.push_back(text(dynamic_strings_, symbol.st_name + prefix.size()));
      }
    }
  }

  /// The `.ident` line of bindings/include/orchestrate/linkage.h ends up in this section.
  void read_cuda_majors(const Elf64_Shdr& comments) {
    constexpr std::string_view mark = "orchestrate-cuda-major=";
    const auto bytes = bytes_.table<char>(comments.sh_offset, comments.sh_size);
    std::vector<int>& majors = library_.cuda_majors;
    for (const auto& comment : split({bytes.data(), bytes.size()}, {"\0", 1})) {
      int major = 0;
      if (comment.starts_with(mark) &&
          std::from_chars(comment.data() + mark.size(), comment.data() + comment.size(), major).ec == std::errc()) {
        majors.push_back(major);
      }
    }
    std::sort(majors.begin(), majors.end());
    majors.erase(std::unique(majors.begin(), majors.end()), majors.end());
  }

  ByteSource bytes_;
  /// Damaged tables can name one long text again and again. The names of a real file are smaller than the file.
  uint64_t text_allowance_;
  std::vector<Elf64_Phdr> segments_;
  uint64_t entries_offset_ = 0;
  std::vector<Elf64_Dyn> entries_;
  uint64_t strings_offset_ = 0;
  std::vector<char> dynamic_strings_;
  std::vector<Elf64_Sym> symbols_;
  SharedLibrary library_;
};

} // namespace

std::optional<SharedLibrary> read_shared_library(const fs::path& file) {
  try {
    return Reader(ByteSource::of_file(file)).read();
  } catch (const Unreadable&) {
    return std::nullopt;
  }
}

std::optional<SharedLibrary> parse_shared_library(const std::string& content) {
  try {
    return Reader(ByteSource::of_content(content)).read();
  } catch (const Unreadable&) {
    return std::nullopt;
  }
}

std::optional<Symbols> read_symbols(const fs::path& file) {
  try {
    Reader reader(ByteSource::of_file(file));
    reader.read();
    return reader.symbols();
  } catch (const Unreadable&) {
    return std::nullopt;
  }
}

std::string without_run_paths(const std::string& content, const Strings& folders) {
  try {
    Reader reader(ByteSource::of_content(content));
    reader.read();
    std::string changed = content;
    reader.remove_run_paths(folders, changed);
    return changed;
  } catch (const Unreadable&) {
    throw Error("cannot take {} out of a module's library search path; build the wheel with another compiler",
                join(folders, " and "));
  }
}

} // namespace orchestrate::elf
