# The toolchain of the portable wheel. Zig compiles for either processor, against an old glibc, and links libc++
# statically. cmake/build-wheel sets the PORTABLE_ variables.

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PORTABLE_ZIG PORTABLE_PROCESSOR PORTABLE_GLIBC)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${PORTABLE_PROCESSOR})
set(CMAKE_CXX_COMPILER ${PORTABLE_ZIG}/zig c++ -target ${PORTABLE_PROCESSOR}-linux-gnu.${PORTABLE_GLIBC})
# Unlike Clang, Zig adds debug information and a sanitizer unless it is told not to. It also takes a minute to compile
# libc++ for each way of linking, so every link is optimised and stripped, CMake's probes included.
set(CMAKE_CXX_FLAGS_INIT "-O1 -g0 -s -fno-sanitize=undefined")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O1 -pie")
set(CMAKE_MODULE_LINKER_FLAGS_INIT -O1)
# Zig's linker cannot write the dependency files that CMake 3.27 asks for.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
