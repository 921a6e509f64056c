# Stands in for Dependencies.cmake in the portable wheel. The system's binaries are for its own glibc and processor, so
# its libraries are used as headers alone, and libclang is the one that cmake/build-wheel fetched.

find_package(Threads REQUIRED)
# libc++ 19 hides std::jthread without this.
add_compile_definitions(_LIBCPP_ENABLE_EXPERIMENTAL)

# The system's include folder also has its C library's headers, so the compiler sees only links to these.
set(system_headers ${PROJECT_BINARY_DIR}/system-headers)
file(MAKE_DIRECTORY ${system_headers})
function(expose_headers path)
  if(NOT EXISTS ${path})
    message(FATAL_ERROR "Not found: ${path}.\n"
      "The portable wheel is built on Debian, from the packages that cmake/setup-dependencies installs.")
  endif()
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${system_headers}/${name} SYMBOLIC)
endfunction()
foreach(path include/fmt include/CLI include/nlohmann include/toml++ include/xxhash.h
             lib/llvm-19/include/clang-c)
  expose_headers(/usr/${path})
endforeach()

foreach(library fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
  target_include_directories(${library} INTERFACE ${system_headers})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
foreach(variable XXHASH_INCLUDE_DIR TOMLPLUSPLUS_INCLUDE_DIR LIBCLANG_INCLUDE_DIR)
  set(${variable} ${system_headers})
endforeach()

# The loader will ask for it by its soname.
set(LIBCLANG_LIBRARY ${PROJECT_BINARY_DIR}/libclang/libclang.so.19.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libclang)
file(CREATE_LINK ${PORTABLE_LIBCLANG}/clang/native/libclang.so ${LIBCLANG_LIBRARY} SYMBOLIC)
# Those that come with that libclang lack the generated ones, such as arm_neon.h.
set(LIBCLANG_BUILTIN_HEADERS ${PORTABLE_ZIG}/lib/include)

if(ORCHESTRATE_TESTS)
  set(googletest /usr/src/googletest/googletest)
  expose_headers(${googletest}/include/gtest)
  add_library(googletest STATIC ${googletest}/src/gtest-all.cc ${googletest}/src/gtest_main.cc)
  target_include_directories(googletest SYSTEM PUBLIC ${system_headers} PRIVATE ${googletest})
  target_compile_options(googletest PRIVATE -O0)
  add_library(GTest::gtest_main ALIAS googletest)
endif()
