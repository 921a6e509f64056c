# Puts the licence of everything that the portable wheel bundles or compiles in under its .dist-info/licenses. Each is
# taken from the package that the code came from.

# PATTERN must match some file.
function(add_notice component pattern)
  file(GLOB files ${pattern})
  if(NOT files)
    message(FATAL_ERROR "The wheel must carry the licence of ${component}, but there is no ${pattern}.\n"
      "Reinstall the package that it belongs to, with its documentation.")
  endif()
  foreach(file IN LISTS files)
    # Debian links the folders of one source's packages together, and a wheel cannot hold links.
    cmake_path(GET file FILENAME name)
    file(REAL_PATH ${file} real)
    install(FILES ${real} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/${component} RENAME ${name})
  endforeach()
endfunction()

# libclang and its builtin headers. Debian's file adds the notices of the code that LLVM took from others.
add_notice(llvm ${PORTABLE_LIBCLANG}/*.dist-info/licenses/*)
add_notice(llvm /usr/share/doc/libclang-19-dev/copyright)

# What Zig links in: the C++ library, its own arithmetic routines, and glibc's start-up code.
add_notice(libcxx ${PORTABLE_ZIG}/lib/libcxx/LICENSE.TXT)
add_notice(libcxxabi ${PORTABLE_ZIG}/lib/libcxxabi/LICENSE.TXT)
add_notice(libunwind ${PORTABLE_ZIG}/lib/libunwind/LICENSE.TXT)
add_notice(zig ${PORTABLE_ZIG}/LICENSE)
add_notice(glibc ${PORTABLE_ZIG}/lib/libc/glibc/LICENSES)

add_notice(cli11 /usr/share/doc/libcli11-dev/copyright)
add_notice(fmt /usr/share/doc/libfmt-dev/copyright)
add_notice(nlohmann-json /usr/share/doc/nlohmann-json3-dev/copyright)
add_notice(tomlplusplus /usr/share/doc/libtomlplusplus-dev/copyright)
add_notice(xxhash /usr/share/doc/libxxhash-dev/copyright)

add_notice(packaging ${PYTHON_PACKAGES_FOLDER}/packaging-*.dist-info/licenses/*)
add_notice(pyproject-metadata ${PYTHON_PACKAGES_FOLDER}/pyproject_metadata-*.dist-info/licenses/*)
