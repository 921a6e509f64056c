// Reads the tables of imports and exports of a file in the Portable Executable format.

#include "support/pe.hpp"

#include "support/byte_source.hpp"

#include <array>

namespace orchestrate::pe {
namespace {

using binary::require;

// The format's records. An `address` counts from where the file is loaded.

struct FileHeader {
  uint32_t signature;
  uint16_t machine;
  uint16_t section_count;
  std::array<uint32_t, 3> unused;
  uint16_t optional_header_size;
  uint16_t characteristics;
};

struct Directory {
  uint32_t address;
  uint32_t size;
};

struct Section {
  std::array<char, 8> name;
  uint32_t size_in_memory;
  uint32_t address;
  uint32_t size_in_file;
  uint32_t offset;
  std::array<uint32_t, 4> unused;
};

struct ExportTable {
  std::array<uint32_t, 6> unused;
  uint32_t name_count;
  uint32_t functions_address;
  uint32_t names_address;
};

struct ImportTable {
  uint32_t lookups_address;
  std::array<uint32_t, 2> unused;
  uint32_t name_address;
  uint32_t slots_address;
};

class DllReader {
public:
  explicit DllReader(binary::ByteSource bytes) : bytes_(std::move(bytes)), text_allowance_(4 * bytes_.size()) {}

  Dll read() {
    constexpr uint16_t dos_mark = 0x5a4d, is_dll = 0x2000, form_for_64_bits = 0x20b;
    constexpr uint32_t pe_mark = 0x4550;
    constexpr uint64_t place_of_header_offset = 0x3c, directories_in_optional_header = 112;
    require(bytes_.record<uint16_t>(0) == dos_mark);
    const uint64_t header_offset = bytes_.record<uint32_t>(place_of_header_offset);
    const auto header = bytes_.record<FileHeader>(header_offset);
    require(header.signature == pe_mark && (header.characteristics & is_dll) != 0);
    const uint64_t optional_header = header_offset + sizeof header;
    sections_ = bytes_.table<Section>(optional_header + header.optional_header_size,
                                      uint64_t{header.section_count} * sizeof(Section));
    for (const Section& section : sections_) {
      require(bytes_.holds_range(section.offset, section.size_in_file));
    }
    dll_.library.is_dll = true;
    if (bytes_.record<uint16_t>(optional_header) == form_for_64_bits) {
      dll_.library.machine = machine_name(header.machine);
      const auto [exports, imports] =
          bytes_.record<std::array<Directory, 2>>(optional_header + directories_in_optional_header);
      read_exports(exports);
      read_imports(imports);
    }
    return std::move(dll_);
  }

private:
  static const char* machine_name(uint16_t code) {
    constexpr uint16_t x86_64 = 0x8664, aarch64 = 0xaa64;
    if (code == x86_64) {
      return "x86_64";
    }
    return code == aarch64 ? "aarch64" : "";
  }

  uint64_t offset_of(uint64_t address) const {
    for (const Section& section : sections_) {
      if (address >= section.address && address - section.address < section.size_in_file) {
        return section.offset + (address - section.address);
      }
    }
    throw binary::Unreadable();
  }

  /// Damaged tables can name one text, or one table, again and again.
  void spend(uint64_t bytes) {
    require(bytes <= text_allowance_);
    text_allowance_ -= bytes;
  }

  std::string text_at(uint64_t address) {
    constexpr uint64_t piece_size = 128;
    std::string text;
    for (uint64_t offset = offset_of(address); text.find('\0') == std::string::npos; offset += piece_size) {
      require(offset < bytes_.size() && text.size() < 512 * piece_size);
      const auto piece = bytes_.table<char>(offset, std::min(piece_size, bytes_.size() - offset));
      text.append(piece.begin(), piece.end());
    }
    text.resize(text.find('\0'));
    spend(text.size() + 1);
    return text;
  }

  void read_exports(Directory directory) {
    constexpr std::string_view init_prefix = "PyInit_", mark_prefix = "orchestrate_cuda_major_";
    if (directory.address == 0) {
      return;
    }
    const auto table = bytes_.record<ExportTable>(offset_of(directory.address));
    if (table.name_count == 0) {
      return;
    }
    for (const uint32_t address :
         bytes_.table<uint32_t>(offset_of(table.names_address), uint64_t{table.name_count} * sizeof(uint32_t))) {
      const std::string& name = dll_.symbols.defined.emplace_back(text_at(address));
      if (name.starts_with(init_prefix)) {
        dll_.library.python_modules.push_back(name.substr(init_prefix.size()));
      } else if (name.starts_with(mark_prefix) && matches("[0-9][0-9]", name.substr(mark_prefix.size()))) {
        dll_.library.cuda_majors.push_back(std::stoi(name.substr(mark_prefix.size())));
      }
    }
    std::ranges::sort(dll_.library.cuda_majors);
  }

  /// A table for each DLL, with a list of what is taken from it. Zeros end both.
  void read_imports(Directory directory) {
    constexpr uint64_t is_by_number = uint64_t{1} << 63U, hint_size = 2;
    if (directory.address == 0) {
      return;
    }
    for (uint64_t offset = offset_of(directory.address);; offset += sizeof(ImportTable)) {
      const auto table = bytes_.record<ImportTable>(offset);
      if (table.name_address == 0) {
        return;
      }
      append_unique(dll_.library.needed, text_at(table.name_address));
      uint64_t entry = offset_of(table.lookups_address != 0 ? table.lookups_address : table.slots_address);
      for (; bytes_.record<uint64_t>(entry) != 0; entry += sizeof(uint64_t)) {
        const auto lookup = bytes_.record<uint64_t>(entry);
        spend(sizeof lookup);
        if ((lookup & is_by_number) == 0) {
          dll_.symbols.needed.push_back(text_at(lookup + hint_size));
        }
      }
    }
  }

  binary::ByteSource bytes_;
  uint64_t text_allowance_;
  std::vector<Section> sections_;
  Dll dll_;
};

} // namespace

std::optional<Dll> read_dll(const fs::path& file) {
  try {
    return DllReader(binary::ByteSource::of_file(file)).read();
  } catch (const binary::Unreadable&) {
    return std::nullopt;
  }
}

std::optional<Dll> parse_dll(const std::string& content) {
  try {
    return DllReader(binary::ByteSource::of_content(content)).read();
  } catch (const binary::Unreadable&) {
    return std::nullopt;
  }
}

} // namespace orchestrate::pe
