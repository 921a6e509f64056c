// Stands before each function of the C library that takes a path, and notes the call.
//
// All of their arguments and results are integers or pointers, which travel in the same registers whatever their
// type, even through `...`. So every hook takes six words and passes them on, and a table says what they mean.

#include "watcher/log.hpp"

#include <dlfcn.h>
#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <initializer_list>

namespace orchestrate::watcher {
namespace {

using os::AccessKind;
using os::Found;
using Word = long;
using Function = Word (*)(Word, Word, Word, Word, Word, Word);

enum class Use {
  open,        ///< the flags follow the path
  open_stream, ///< a mode such as "r" follows the path
  probe,
  read_link,
  resolve,
  list,
  list_open, ///< it has a folder and no path
  write,     ///< noted afterwards, when a template has become a name
  move,      ///< it has two paths, each after its folder if it takes folders
  execute,
  execute_by_name,
};

/// How a function tells of a failure, with the cause in errno.
enum class Failure { negative, null };

struct Hook {
  Use use;
  /// The places of these two among the arguments.
  int path = 0;
  int folder = -1;
  Failure failure = Failure::negative;
};

Function find_next(const char* name) {
  // Asked for no version, some C libraries give the oldest `realpath`, which refuses a null buffer.
  void* found = strcmp(name, "realpath") == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3") : nullptr;
  if (!found) {
    found = dlsym(RTLD_NEXT, name);
  }
  // `__xstat` and its kin remain for old programs alone, under the first version of x86-64 or of AArch64.
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
    if (!found) {
      found = dlvsym(RTLD_NEXT, name, version);
    }
  }
  return reinterpret_cast<Function>(found);
}

Found found_by(const Hook& hook, Word result) {
  const bool failed = hook.failure == Failure::null ? result == 0 : static_cast<int>(result) < 0;
  if (!failed) {
    return Found::yes;
  }
  return errno == ENOENT || errno == ENOTDIR ? Found::no : Found::unknown;
}

AccessKind kind_of_open(int flags) {
  if (flags & (O_PATH | O_DIRECTORY)) {
    return AccessKind::probed;
  }
  // Some programs ask to write a file that they only read, so only making or emptying one counts as writing.
  return (flags & (O_WRONLY | O_CREAT | O_TRUNC)) ? AccessKind::written : AccessKind::read;
}

Word call_and_note(const Hook& hook, Function function, const Word (&words)[6]) {
  const auto text_at = [&](int place) { return reinterpret_cast<const char*>(words[place]); };
  const char* const path = text_at(hook.path);
  const int folder = hook.folder < 0 ? AT_FDCWD : static_cast<int>(words[hook.folder]);
  // These may never return.
  if (hook.use == Use::execute) {
    note(AccessKind::executed, Found::unknown, folder, path);
  } else if (hook.use == Use::execute_by_name) {
    note_search_for_program(path);
  }

  const Word result = function(words[0], words[1], words[2], words[3], words[4], words[5]);
  const Found found = found_by(hook, result);
  switch (hook.use) {
  case Use::open: note(kind_of_open(static_cast<int>(words[hook.path + 1])), found, folder, path); break;
  case Use::open_stream:
    note(text_at(hook.path + 1)[0] == 'r' ? AccessKind::read : AccessKind::written, found, folder, path);
    break;
  case Use::probe: note(AccessKind::probed, found, folder, path); break;
  case Use::read_link:
    note(found == Found::yes ? AccessKind::resolved : AccessKind::probed, found, folder, path);
    break;
  case Use::resolve: note(AccessKind::resolved, found, folder, path); break;
  case Use::list: note(AccessKind::listed, found, folder, path); break;
  case Use::list_open: note(AccessKind::listed, found, folder, "."); break;
  case Use::write: note(AccessKind::written, found, folder, path); break;
  case Use::move:
    note(AccessKind::written, found, folder, path);
    if (hook.folder < 0) {
      note(AccessKind::written, found, AT_FDCWD, text_at(1));
    } else {
      note(AccessKind::written, found, static_cast<int>(words[2]), text_at(3));
    }
    break;
  case Use::execute:
  case Use::execute_by_name: break;
  }
  return result;
}

} // namespace

// The label gives the hook its symbol without redeclaring the C library's function.
#define HOOK(name, ...)                                                                                                \
  __attribute__((visibility("default"))) Word hook_##name(Word, Word, Word, Word, Word, Word) __asm__(#name);          \
  Word hook_##name(Word a, Word b, Word c, Word d, Word e, Word f) {                                                   \
    static Function next = nullptr;                                                                                    \
    if (!next) {                                                                                                       \
      next = find_next(#name);                                                                                         \
    }                                                                                                                  \
    return call_and_note({__VA_ARGS__}, next, {a, b, c, d, e, f});                                                     \
  }
#define HOOK_AND_64(name, ...) HOOK(name, __VA_ARGS__) HOOK(name##64, __VA_ARGS__)

// NOLINTBEGIN(bugprone-reserved-identifier): these are the C library's names.
HOOK_AND_64(open, .use = Use::open)
HOOK(__open_2, .use = Use::open)
HOOK(__open64_2, .use = Use::open)
HOOK_AND_64(openat, .use = Use::open, .path = 1, .folder = 0)
HOOK(__openat_2, .use = Use::open, .path = 1, .folder = 0)
HOOK(__openat64_2, .use = Use::open, .path = 1, .folder = 0)
HOOK_AND_64(fopen, .use = Use::open_stream, .failure = Failure::null)
HOOK_AND_64(freopen, .use = Use::open_stream, .failure = Failure::null)

HOOK_AND_64(stat, .use = Use::probe)
HOOK_AND_64(lstat, .use = Use::probe)
HOOK_AND_64(fstatat, .use = Use::probe, .path = 1, .folder = 0)
HOOK(statx, .use = Use::probe, .path = 1, .folder = 0)
HOOK_AND_64(__xstat, .use = Use::probe, .path = 1)
HOOK_AND_64(__lxstat, .use = Use::probe, .path = 1)
HOOK_AND_64(__fxstatat, .use = Use::probe, .path = 2, .folder = 1)
HOOK(access, .use = Use::probe)
HOOK(eaccess, .use = Use::probe)
HOOK(euidaccess, .use = Use::probe)
HOOK(faccessat, .use = Use::probe, .path = 1, .folder = 0)

HOOK(readlink, .use = Use::read_link)
HOOK(__readlink_chk, .use = Use::read_link)
HOOK(readlinkat, .use = Use::read_link, .path = 1, .folder = 0)
HOOK(realpath, .use = Use::resolve, .failure = Failure::null)
HOOK(__realpath_chk, .use = Use::resolve, .failure = Failure::null)
HOOK(canonicalize_file_name, .use = Use::resolve, .failure = Failure::null)

HOOK(opendir, .use = Use::list, .failure = Failure::null)
HOOK_AND_64(scandir, .use = Use::list)
HOOK(fdopendir, .use = Use::list_open, .folder = 0, .failure = Failure::null)

HOOK_AND_64(creat, .use = Use::write)
HOOK_AND_64(mkstemp, .use = Use::write)
HOOK_AND_64(mkstemps, .use = Use::write)
HOOK_AND_64(mkostemp, .use = Use::write)
HOOK_AND_64(mkostemps, .use = Use::write)
HOOK(mkdtemp, .use = Use::write, .failure = Failure::null)
HOOK(mkdir, .use = Use::write)
HOOK(mkdirat, .use = Use::write, .path = 1, .folder = 0)
HOOK(link, .use = Use::write, .path = 1)
HOOK(linkat, .use = Use::write, .path = 3, .folder = 2)
HOOK(symlink, .use = Use::write, .path = 1)
HOOK(symlinkat, .use = Use::write, .path = 2, .folder = 1)
HOOK(remove, .use = Use::write)
HOOK(rmdir, .use = Use::write)
HOOK(unlink, .use = Use::write)
HOOK(unlinkat, .use = Use::write, .path = 1, .folder = 0)
HOOK(rename, .use = Use::move)
HOOK(renameat, .use = Use::move, .path = 1, .folder = 0)
HOOK(renameat2, .use = Use::move, .path = 1, .folder = 0)

HOOK(execv, .use = Use::execute)
HOOK(execve, .use = Use::execute)
HOOK(posix_spawn, .use = Use::execute, .path = 1)
HOOK(execvp, .use = Use::execute_by_name)
HOOK(execvpe, .use = Use::execute_by_name)
HOOK(posix_spawnp, .use = Use::execute_by_name, .path = 1)
// NOLINTEND(bugprone-reserved-identifier)

} // namespace orchestrate::watcher
