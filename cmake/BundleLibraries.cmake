# Run at install time: puts the shared libraries of PROGRAMS into DESTINATION, so that the tool's
# wheel works where only a compiler is installed. A compiler brings the C and C++ libraries.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${PROGRAMS} RESOLVED_DEPENDENCIES_VAR libraries
     CONFLICTING_DEPENDENCIES_PREFIX conflict
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so.*)$")
foreach(name IN LISTS conflict_FILENAMES)
  list(GET conflict_${name} 0 first)
  list(APPEND libraries ${first})
endforeach()
foreach(library IN LISTS libraries)
  # A wheel cannot hold links, so each file goes in under its soname.
  cmake_path(GET library FILENAME soname)
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${DESTINATION} RENAME ${soname})
endforeach()
