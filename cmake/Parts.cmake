# Each folder of orchestrator/ is one target, a "part". A part can include its own headers and those of
# the parts that it names, and no others: its include path holds a link to each of those folders alone.

set(PART_VIEWS ${PROJECT_BINARY_DIR}/orchestrator/views)

# Lets TARGET include and link the parts that follow.
function(use_parts target)
  foreach(folder IN LISTS ARGN)
    string(REPLACE / _ part ${folder})
    target_include_directories(${target} PRIVATE ${PART_VIEWS}/${part})
    if(NOT part STREQUAL target)
      target_link_libraries(${target} PRIVATE ${part})
    endif()
  endforeach()
endfunction()

# add_part(bindgen/emit USES support manifest) makes the library bindgen_emit from the folder's sources.
# A main.cpp is left for its program.
function(add_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  string(REPLACE / _ part ${folder})
  set(link ${PART_VIEWS}/${part}/${folder})
  cmake_path(GET link PARENT_PATH view)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${link} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${part} STATIC ${sources})
  use_parts(${part} ${folder} ${arg_USES})
  target_link_libraries(${part} PUBLIC common)
  target_precompile_headers(${part} REUSE_FROM precompiled)
  set_property(GLOBAL APPEND PROPERTY PARTS ${folder})
endfunction()
