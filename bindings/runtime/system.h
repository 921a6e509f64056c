// All that the runtime asks of the operating system: libraries, and pages of memory.
#pragma once

#include "api.h"

#ifdef _WIN32

// windows.h would double the time of the compile, and its macros take ordinary words.
extern "C" {
struct MemoryInformation {
  void* start;
  void* allocation_start;
  uint32_t allocation_protection;
  size_t size;
  uint32_t state;
  uint32_t protection;
  uint32_t type;
};
__attribute__((dllimport)) void* LoadLibraryExW(const wchar_t* name, void* reserved, uint32_t flags);
__attribute__((dllimport)) int GetModuleHandleExW(uint32_t flags, const wchar_t* name, void** module);
__attribute__((dllimport)) uint32_t GetModuleFileNameW(void* module, wchar_t* path, uint32_t capacity);
__attribute__((dllimport)) void* GetProcAddress(void* module, const char* name);
__attribute__((dllimport)) int FreeLibrary(void* module);
__attribute__((dllimport)) uint32_t GetLastError();
__attribute__((dllimport)) size_t VirtualQuery(const void* address, MemoryInformation* information, size_t size);
__attribute__((dllimport)) void* VirtualAlloc(void* address, size_t size, uint32_t type, uint32_t protection);
__attribute__((dllimport)) int VirtualProtect(void* address, size_t size, uint32_t protection, uint32_t* before);
__attribute__((dllimport)) int VirtualFree(void* address, size_t size, uint32_t type);
__attribute__((dllimport)) void* GetCurrentProcess();
__attribute__((dllimport)) int FlushInstructionCache(void* process, const void* address, size_t size);
}

#else

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#endif

namespace orchestrate::runtime::system {

enum class Opening { load, only_if_loaded };

#ifdef _WIN32

constexpr uint32_t committed = 0x1000, reserved = 0x2000, released = 0x8000;
constexpr uint32_t no_access = 0x01, read_and_write = 0x04, read_and_execute = 0x20, guard_page = 0x100;

/// Returns (handle, path), or raises OSError. `name` is a bare file name, or a whole path with backslashes.
inline PyObject* open_library(PyObject* name, Opening opening) {
  // As Python loads its modules: neither PATH nor the working folder is searched.
  constexpr uint32_t search_own_folder = 0x100, search_default_folders = 0x1000;
  constexpr uint32_t longest_path = 32768;
  wchar_t* const file = PyUnicode_AsWideCharString(name, nullptr);
  if (!file) {
    return nullptr;
  }
  void* handle = nullptr;
  PyThreadState* const thread = PyEval_SaveThread();
  if (opening == Opening::only_if_loaded) {
    GetModuleHandleExW(0, file, &handle);
  } else {
    handle = LoadLibraryExW(file, nullptr, search_default_folders | (wcschr(file, L'\\') ? search_own_folder : 0));
  }
  const uint32_t error = GetLastError();
  PyEval_RestoreThread(thread);
  PyMem_Free(file);
  if (!handle) {
    return PyErr_SetFromWindowsErr(static_cast<int>(error));
  }
  auto* const path = static_cast<wchar_t*>(PyMem_Malloc(longest_path * sizeof(wchar_t)));
  if (!path) {
    return PyErr_NoMemory();
  }
  PyObject* const text = PyUnicode_FromWideChar(path, GetModuleFileNameW(handle, path, longest_path));
  PyMem_Free(path);
  return Py_BuildValue("NN", PyLong_FromVoidPtr(handle), text);
}

inline void close_library(void* handle) { FreeLibrary(handle); }
inline void* find_symbol(void* handle, const char* name) { return GetProcAddress(handle, name); }

inline bool is_mapped(const void* address) {
  MemoryInformation found = {};
  return VirtualQuery(address, &found, sizeof found) != 0 && found.state == committed &&
         (found.protection & (no_access | guard_page)) == 0;
}

/// Writable, or null.
inline char* allocate_pages(size_t size) {
  return static_cast<char*>(VirtualAlloc(nullptr, size, committed | reserved, read_and_write));
}

inline void free_pages(char* pages, size_t /*size*/) { VirtualFree(pages, 0, released); }

inline bool make_executable(char* pages, size_t size) {
  uint32_t before = 0;
  return VirtualProtect(pages, size, read_and_execute, &before) &&
         FlushInstructionCache(GetCurrentProcess(), pages, size);
}

#else

/// Returns (handle, path), or raises OSError.
inline PyObject* open_library(PyObject* name, Opening opening) {
  PyObject* encoded = nullptr;
  if (!PyUnicode_FSConverter(name, static_cast<void*>(&encoded))) {
    return nullptr;
  }
  const Ref owner(encoded);
  const char* const file = PyBytes_AsString(encoded);
  PyThreadState* const thread = PyEval_SaveThread();
  // Local, so that the other CUDA major can live in the same process.
  void* const handle = dlopen(file, RTLD_NOW | RTLD_LOCAL | (opening == Opening::only_if_loaded ? RTLD_NOLOAD : 0));
  PyEval_RestoreThread(thread);
  link_map* map = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    const char* const reason = dlerror();
    return PyErr_Format(PyExc_OSError, "%s", reason ? reason : "not loaded");
  }
  return Py_BuildValue("NN", PyLong_FromVoidPtr(handle), PyUnicode_DecodeFSDefault(map->l_name));
}

inline void close_library(void* handle) { dlclose(handle); }
inline void* find_symbol(void* handle, const char* name) { return dlsym(handle, name); }

inline bool is_mapped(const void* address) {
  char* const byte = static_cast<char*>(const_cast<void*>(address));
  // This does nothing but fail where no memory is mapped.
  return msync(byte - reinterpret_cast<uintptr_t>(byte) % getpagesize(), 1, MS_ASYNC) == 0 || errno != ENOMEM;
}

/// Writable, or null.
inline char* allocate_pages(size_t size) {
  void* const pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

inline void free_pages(char* pages, size_t size) { munmap(pages, size); }

inline bool make_executable(char* pages, size_t size) {
  __builtin___clear_cache(pages, pages + size);
  return mprotect(pages, size, PROT_READ | PROT_EXEC) == 0;
}

#endif

} // namespace orchestrate::runtime::system
