// nvcc's options, and its rules for quoting.

#include "toolchain/nvcc_flags.hpp"

#include "toolchain/flags.hpp"

namespace orchestrate {
namespace {

std::string with_backslash_before(std::string_view special, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

/// For nvcc's own reading of a value.
std::string as_one_value(std::string_view text) { return with_backslash_before("\\,\"", text); }

/// nvcc puts a macro between double quotes, and escapes only the double quotes within it.
std::string as_macro(const std::string& text) { return as_one_value(with_backslash_before("\\$`", text)); }

/// nvcc pastes the value of -Xcompiler into its commands as it is.
std::string for_host_compiler(const std::string& word) { return "-Xcompiler=" + as_one_value(display_command({word})); }

/// nvcc's quoting of a path serves for every character but these.
bool survives_as_path(const std::string& path) { return path.find_first_of("'\"`") == std::string::npos; }

/// A macro in nvcc's own syntax keeps its lists and its escapes. What only the shell would touch is made text.
std::string shielded_from_shell(const std::string& macros) {
  std::string shielded;
  for (size_t i = 0; i < macros.size(); ++i) {
    const char c = macros[i];
    const bool is_escape = c == '\\' && macros.find_first_of("\\,\"$`", i + 1) == i + 1;
    if (is_escape) {
      const size_t end = std::min(macros.find_first_not_of('\\', i), macros.size() - 1);
      shielded += macros.substr(i, end - i + 1);
      i = end;
    } else if (c == '\\' || c == '$' || c == '`') {
      shielded += as_macro({c});
    } else {
      shielded += c;
    }
  }
  return shielded;
}

/// Splits `-option=value`, `-option value` and `-Dvalue` alike, for the options that are read here.
std::vector<Flag> parse_nvcc_flags(const Strings& words) {
  static const Strings with_value = {
      "-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code|-rdc|--relocatable-device-code",
      "-std|--std|-D|--define-macro|-cudart|--cudart|-l|--library",
      // The value is for another program, and is no flag of nvcc's even if it looks like one.
      "-Xcompiler|-Xlinker|-Xptxas|-Xnvlink|-Xcudafe|-Xfatbin|-Xcicc|-Xarchive|--*-options"};
  std::vector<Flag> flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const size_t equals = word.find('=');
    Flag flag = {.option = word, .words = {word}};
    if (equals != std::string::npos && matches_any(with_value, word.substr(0, equals))) {
      flag.option = word.substr(0, equals);
      flag.value = word.substr(equals + 1);
    } else if (matches_any(with_value, word) && i + 1 < words.size()) {
      flag.value = words[++i];
      flag.words.push_back(flag.value);
    } else if (matches("-D?*", word)) {
      flag.option = "-D";
      flag.value = word.substr(2);
    }
    flags.push_back(std::move(flag));
  }
  return flags;
}

/// "80" for "sm_80".
std::string architecture_in(const std::string& target) { return target.substr(target.find('_') + 1); }

class NvccFlagReader {
public:
  NvccFlags read(const Strings& words) {
    const std::vector<Flag> flags = parse_nvcc_flags(words);
    for (const Flag& flag : flags) {
      names_code_ = names_code_ || matches("-code|--gpu-code", flag.option);
    }
    for (const Flag& flag : flags) {
      if (!take_out(flag)) {
        keep(flag);
      }
    }
    return std::move(found_);
  }

private:
  /// Whether the flag is now stated in the result's own terms.
  bool take_out(const Flag& flag) {
    if (matches("-gencode|--generate-code", flag.option)) {
      return take_out_gencode(flag.value);
    }
    if (matches("-arch|--gpu-architecture", flag.option) && !names_code_) {
      return take_out_architecture(flag.value);
    }
    if (matches("-rdc|--relocatable-device-code", flag.option) && matches("true|false", flag.value)) {
      found_.is_relocatable = flag.value == "true";
    } else if (matches("-dc|--device-c", flag.option)) {
      found_.is_relocatable = true;
    } else if (matches("-dw|--device-w", flag.option)) {
      found_.is_relocatable = false;
    } else if (matches("-dlto|--dlink-time-opt|-lto|--lto", flag.option)) {
      found_.optimises_at_link = true;
    } else {
      return false;
    }
    return true;
  }

  /// "arch=compute_80,code=sm_80", where the code may be a list in brackets or quotes.
  bool take_out_gencode(const std::string& value) {
    const Strings parts = split(value, "=,[]\"\\' ");
    if (parts.size() < 4 || parts[0] != "arch" || !parts[1].starts_with("compute_") || parts[2] != "code") {
      return false;
    }
    const std::string architecture = architecture_in(parts[1]);
    const Strings codes(parts.begin() + 3, parts.end());
    const Strings plain = {"sm_" + architecture, "compute_" + architecture, "lto_" + architecture};
    if (!std::ranges::all_of(codes, [&](const std::string& code) { return contains(plain, code); })) {
      return false;
    }
    for (const auto& code : codes) {
      add_code(code);
    }
    return true;
  }

  void add_code(const std::string& code) {
    if (code.starts_with("compute_")) {
      found_.architectures.push_back(architecture_in(code) + "-virtual");
    } else {
      found_.architectures.push_back(architecture_in(code) + "-real");
      found_.optimises_at_link = found_.optimises_at_link || code.starts_with("lto_");
    }
  }

  bool take_out_architecture(const std::string& value) {
    if (matches("compute_*|lto_*", value)) {
      add_code(value);
      return true;
    }
    if (matches("sm_*|native|all|all-major", value)) {
      found_.architectures.push_back(architecture_in(value));
      return true;
    }
    return false;
  }

  void keep(const Flag& flag) {
    if (matches("-D|--define-macro", flag.option)) {
      found_.others.push_back("-D" + shielded_from_shell(flag.value));
      return;
    }
    append(found_.others, flag.words);
    if (matches("-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code", flag.option)) {
      found_.has_other_targets = true;
    } else if (matches("-std|--std", flag.option)) {
      found_.names_standard = true;
    } else if (matches("-cudart|--cudart|-Xlinker|--linker-options|--library|-l*", flag.option) &&
               !matches("-lineinfo|-ldir*", flag.option)) {
      found_.for_host_link.push_back(join(flag.words, " "));
    }
  }

  NvccFlags found_;
  /// With -code, -arch names only the PTX that the code is made from.
  bool names_code_ = false;
};

} // namespace

NvccFlags read_nvcc_flags(const Strings& words) { return NvccFlagReader().read(words); }

Strings through_nvcc(const Strings& host_flags) {
  Strings flags;
  for (const Flag& flag : parse_flags(host_flags)) {
    // nvcc takes the preprocessor's flags itself, since the device side needs them too.
    if (matches("-D|-U|-std=c++*", flag.option)) {
      flags.push_back(flag.option + as_macro(flag.value));
    } else if (flag.option == "-I" && survives_as_path(flag.value)) {
      flags.push_back(flag.option + as_one_value(flag.value));
    } else if (matches("-isystem|-include", flag.option) && survives_as_path(flag.value)) {
      append(flags, {flag.option, as_one_value(flag.value)});
    } else if (flag.option == "-iquote") {
      flags.push_back(for_host_compiler(flag.option + flag.value));
    } else {
      std::ranges::transform(flag.words, std::back_inserter(flags), for_host_compiler);
    }
  }
  return flags;
}

} // namespace orchestrate
