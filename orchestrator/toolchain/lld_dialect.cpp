// The command lines of ld.lld and lld-link.

#include "toolchain/lld_dialect.hpp"

#include "support/error.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/link_flags.hpp"

namespace orchestrate {
namespace {

/// A link as a compiler's driver understands it.
struct DriverLink {
  std::string output;
  bool strips = false;
  Strings folders;
  /// Files, -l options and the linker's own words, in their order.
  Strings words;
};

[[noreturn]] void refuse_link_flag(const Compiler& compiler, const std::string& flag) {
  throw Error("the fetched compiler for {0} cannot link with {1}. Give that flag to other platforms alone, as in "
              "`link-flags = {{ linux-x86_64 = [...] }}`, or name a compiler of your own in {2}.",
              compiler.platform.name(), flag, compiler.platform.own_variable("CXX"));
}

/// These need a library that only a whole compiler has.
bool needs_compiler_library(const std::string& option) {
  return matches("-fopenmp|-fopenmp=*|-fsanitize=*|--coverage|-fprofile-*|-pg", option);
}

/// Those for the compile, and those that ask for what is so anyway.
bool means_nothing_to_lld(const Flag& flag) {
  return flag.is_include_folder() || flag.is_forced_include() ||
         matches("-D|-U|-O*|-g*|-f*|-m*|-W*|-w|-std=*|-pedantic*|-pipe|-pthread|-shared|-static-lib*", flag.option);
}

DriverLink read_driver_link(const Compiler& compiler, const Strings& arguments) {
  DriverLink link;
  const std::vector<Flag> flags = parse_flags(arguments);
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (const Strings own = linker_words(flag->words); !own.empty()) {
      append(link.words, own);
    } else if (flag->option == "-o" && link.output.empty()) {
      link.output = (++flag)->option;
    } else if (flag->option == "-s") {
      link.strips = true;
    } else if (flag->option == "-L") {
      link.folders.push_back(flag->value);
    } else if (flag->option == "-l" || !flag->option.starts_with('-')) {
      link.words.push_back(flag->option + flag->value);
    } else if (needs_compiler_library(flag->option) || !means_nothing_to_lld(*flag)) {
      refuse_link_flag(compiler, flag->option);
    }
  }
  append(link.folders, compiler.library_dirs);
  return link;
}

Strings cxx_libraries(const CrossCompiler& fetched) {
  return fetched.has_cxx_library ? Strings{"-lc++", "-lc++abi", "-lunwind"} : Strings();
}

Strings elf_command(const CrossCompiler& fetched, const DriverLink& link) {
  Strings argv = {fetched.zig, "ld.lld", "-shared", "--eh-frame-hdr", "-z", "relro", "-o", link.output};
  if (link.strips) {
    argv.emplace_back("-s");
  }
  for (const auto& folder : link.folders) {
    argv.push_back("-L" + folder);
  }
  append(argv, link.words);
  append(argv, {"--as-needed", "--exclude-libs=libc++.a,libc++abi.a,libunwind.a,libclang_rt.builtins.a"});
  append(argv, cxx_libraries(fetched));
  // The C library goes first, since Zig's own has some of its functions too.
  append(argv, {"-lm", "-lpthread", "-lc", "-ldl", "-lrt", "-lld", "-lc_nonshared", "-lclang_rt.builtins"});
  return argv;
}

class DllLink {
public:
  DllLink(const Compiler& compiler, const DriverLink& link, const LibraryFinder& find_library)
      : compiler_(compiler), link_(link), find_library_(find_library) {}

  Strings command(const CrossCompiler& fetched) {
    argv_ = {fetched.zig, "lld-link", "-lldmingw", "-dll", "-noimplib", "-Brepro", "-nodefaultlib", "-opt:noicf"};
    append(argv_, {"-machine:" + compiler_.platform.python_machine(), "-out:" + link_.output,
                   "-alternatename:__image_base__=__ImageBase", "-alternatename:_DllMainCRTStartup=DllMainCRTStartup",
                   fetched.library_folder() / "dllcrt2.o"});
    // MSVC's objects, such as those of NVIDIA's cuda.lib, name this symbol and never use it.
    argv_.emplace_back("-alternatename:_fltused=DllMainCRTStartup");
    if (!link_.strips) {
      argv_.emplace_back("-debug:dwarf");
    }
    for (const Strings& words : {link_.words, cxx_libraries(fetched), system_libraries()}) {
      std::ranges::for_each(words, [this](const std::string& word) { add(word); });
    }
    return std::move(argv_);
  }

private:
  static Strings system_libraries() {
    Strings words = {"-lmingw32"};
    for (const auto& part : split("conio convert environment filesystem heap locale math multibyte private process "
                                  "runtime stdio string time utility",
                                  " ")) {
      words.push_back(fmt::format("-lapi-ms-win-crt-{}-l1-1-0", part));
    }
    append(words, {"-lclang_rt.builtins", "-ladvapi32", "-lkernel32", "-lntdll", "-lshell32", "-luser32"});
    return words;
  }

  void add(const std::string& word) {
    if (word.starts_with("-l")) {
      add_library(word.substr(2));
    } else if (!word.starts_with('-')) {
      argv_.push_back(takes_whole_archives_ ? "-wholearchive:" + word : word);
    } else if (matches("--whole-archive|--no-whole-archive", word)) {
      takes_whole_archives_ = word == "--whole-archive";
    } else if (word == "--gc-sections") {
      argv_.emplace_back("-opt:ref");
    } else if (word == "--export-all-symbols") {
      argv_.emplace_back("-export-all-symbols");
    } else if (!matches("--trace|--*as-needed|--start-group|--end-group|--no-insert-timestamp|--no-undefined|-Bdynamic",
                        word)) {
      refuse_link_flag(compiler_, word);
    }
  }

  void add_library(const std::string& name) {
    const std::string file = find_library_(link_.folders, name);
    if (file.empty()) {
      throw Error("no folder has the library '{0}' for {1}. Add the folder of its .lib or .dll to `library-dirs`, or "
                  "name it for other platforms alone, as in `libraries = {{ linux = [\"{0}\"] }}`.",
                  name, compiler_.platform.name());
    }
    add(file);
  }

  const Compiler& compiler_;
  const DriverLink& link_;
  const LibraryFinder& find_library_;
  Strings argv_;
  bool takes_whole_archives_ = false;
};

} // namespace

Strings lld_command(const Compiler& compiler, const Strings& arguments, const LibraryFinder& find_library) {
  const CrossCompiler fetched = compiler.fetched.value_or(CrossCompiler());
  const DriverLink link = read_driver_link(compiler, arguments);
  return compiler.platform.is_windows() ? DllLink(compiler, link, find_library).command(fetched)
                                        : elf_command(fetched, link);
}

} // namespace orchestrate
