# Finds the libraries that the tool is built from. cmake/setup-dependencies installs them.

find_package(Threads REQUIRED)
foreach(package fmt CLI11 nlohmann_json)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()

# These two are used as headers alone.
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h)

file(GLOB llvm_roots /usr/lib/llvm-* /usr/lib64/llvm*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include)
cmake_path(GET LIBCLANG_INCLUDE_DIR PARENT_PATH llvm_root)
find_library(LIBCLANG_LIBRARY NAMES clang HINTS ${llvm_root}/lib ${llvm_root}/lib64)
file(GLOB clang_resources ${llvm_root}/lib*/clang/*/include)
list(SORT clang_resources COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_BUILTIN_HEADERS stdarg.h HINTS ${clang_resources} NO_DEFAULT_PATH)

foreach(variable XXHASH_INCLUDE_DIR TOMLPLUSPLUS_INCLUDE_DIR LIBCLANG_INCLUDE_DIR LIBCLANG_LIBRARY LIBCLANG_BUILTIN_HEADERS)
  if(NOT ${variable})
    list(APPEND missing ${variable})
  endif()
endforeach()
if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "Not found: ${missing}.\n"
    "Run cmake/setup-dependencies, which installs what is needed or names the packages.")
endif()
