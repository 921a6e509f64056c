add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ORCHESTRATE_TESTS}>:-Werror>
                    # GCC 12 warns wrongly about std::string concatenation.
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/bindings/* ${PROJECT_SOURCE_DIR}/stubs/* package/scripts/* lines/*.py lines/*.in)
list(FILTER resources INCLUDE REGEX "\\.(h|cpp|in|pxd|py|pyi|toml)$")
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE resource_paths)
add_custom_command(
  OUTPUT resources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${resources}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/resources.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  DEPENDS ${resource_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  VERBATIM)

file(GLOB stage_sources CONFIGURE_DEPENDS
     support/*.cpp support/os/*.cpp manifest/*.cpp toolchain/*.cpp model/*.cpp emit/*.cpp
     graph/*.cpp execute/*.cpp package/*.cpp lines/*.cpp)
add_library(stages STATIC ${stage_sources} scan/declarations.cpp scan/serialization.cpp resources.cpp)
target_include_directories(stages PUBLIC . ${PROJECT_SOURCE_DIR}/bindings/include)
target_include_directories(stages SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_definitions(stages PUBLIC ORCHESTRATE_VERSION="${PROJECT_VERSION}"
                                         ORCHESTRATE_CLANG_HEADERS="${LIBCLANG_BUILTIN_HEADERS}")
target_link_libraries(stages PUBLIC fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads)
target_precompile_headers(stages PRIVATE <algorithm> <filesystem> <functional> <map> <mutex> <set>
                                         <fmt/core.h> <nlohmann/json.hpp>)
# The tool waits on compilers, so -O1 serves everywhere but in hashing.
set_source_files_properties(support/digest.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_library(scanner STATIC scan/clang.cpp scan/macros.cpp scan/scanner.cpp scan/types.cpp)
target_include_directories(scanner SYSTEM PUBLIC ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(scanner PUBLIC stages ${LIBCLANG_LIBRARY})
target_precompile_headers(scanner REUSE_FROM stages)

add_executable(orchestrate-scan scan/main.cpp)
target_link_libraries(orchestrate-scan PRIVATE scanner)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(orchestrate ${cli_sources})
target_link_libraries(orchestrate PRIVATE stages CLI11::CLI11)
target_precompile_headers(orchestrate REUSE_FROM stages)

if(SKBUILD)
  # An old-style RPATH also serves the libraries' own dependencies. The folder ends in `lib`, since
  # LLVM's libraries look in $ORIGIN/../lib.
  set_target_properties(orchestrate orchestrate-scan PROPERTIES
                        INSTALL_RPATH $ORIGIN/../lib/orchestrate/lib LINK_OPTIONS LINKER:--disable-new-dtags)
  install(TARGETS orchestrate orchestrate-scan DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ${LIBCLANG_BUILTIN_HEADERS}/ DESTINATION ${SKBUILD_DATA_DIR}/lib/orchestrate/include)
  install(CODE "set(PROGRAMS \"$<TARGET_FILE:orchestrate>;$<TARGET_FILE:orchestrate-scan>\")
                set(DESTINATION \"${SKBUILD_DATA_DIR}/lib/orchestrate/lib\")
                include(\"${PROJECT_SOURCE_DIR}/cmake/BundleLibraries.cmake\")")
else()
  set_target_properties(orchestrate orchestrate-scan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS orchestrate orchestrate-scan)
endif()
