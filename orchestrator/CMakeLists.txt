add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ORCHESTRATE_TESTS}>:-Werror>
                    # GCC 12 warns wrongly about std::string concatenation.
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# The tool gains from inlining and from little else. These passes take a third of GCC's time, which every newcomer waits for.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  set(skipped_passes tree-pta tree-dse dse ipa-modref tree-dominator-opts thread-jumps tree-sink forward-propagate
                     tree-loop-optimize move-loop-invariants)
  list(TRANSFORM skipped_passes PREPEND -fno- OUTPUT_VARIABLE skipping_flags)
  list(TRANSFORM skipped_passes PREPEND -f OUTPUT_VARIABLE restoring_flags)
  add_compile_options(${skipping_flags})
endif()

# Compiles FILES under ROOT into a part, as the function that HEADER declares. The source stays out of the part's
# unit, so that an edit elsewhere does not compile its large contents again.
function(embed_files part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FUNCTION;HEADER;ROOT" FILES)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${arg_FUNCTION}.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake)
  list(TRANSFORM arg_FILES PREPEND ${arg_ROOT}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DROOT=${arg_ROOT} "-DFILES=${arg_FILES}" -DFUNCTION=${arg_FUNCTION}
            -DHEADER=${arg_HEADER} -DOUTPUT=${source} -P ${script}
    DEPENDS ${paths} ${script}
    VERBATIM)
  target_sources(${part} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/bindings/* ${PROJECT_SOURCE_DIR}/stubs/* dist/scripts/* ci/*.py ci/*.in toolchain/*.py)
list(FILTER resources INCLUDE REGEX "\\.(h|cpp|in|pxd|py|pyi|toml)$")

# What every source is compiled with. The precompiled header serves only sources with the same settings.
add_library(common INTERFACE)
target_include_directories(common INTERFACE ${PROJECT_SOURCE_DIR}/bindings/include)
target_compile_definitions(common INTERFACE ORCHESTRATE_VERSION="${PROJECT_VERSION}"
                                            ORCHESTRATE_CLANG_HEADERS="${LIBCLANG_BUILTIN_HEADERS}")
target_link_libraries(common INTERFACE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE common)
target_precompile_headers(precompiled PRIVATE <algorithm> <filesystem> <functional> <map> <mutex> <set>
                                              <fmt/core.h> <nlohmann/json.hpp>)

add_part(support)
add_part(engine USES support)
add_part(manifest USES support engine)
add_part(toolchain USES support engine manifest)
add_part(bindgen/model USES support manifest)
add_part(bindgen/scan USES support bindgen/model)
add_part(bindgen/surface USES support manifest bindgen/model)
add_part(bindgen/emit USES support manifest bindgen/model bindgen/surface)
add_part(bindgen/propose USES support manifest bindgen/model)
add_part(rules USES support engine manifest toolchain bindgen/emit)
add_part(build USES support engine manifest toolchain rules)
add_part(dist USES support engine manifest toolchain rules build)
add_part(api_diff USES support engine manifest toolchain rules build)
add_part(scaffold USES support engine manifest toolchain bindgen/model bindgen/surface bindgen/propose rules build)
add_part(ci USES support engine manifest toolchain rules build dist)
add_part(cli USES support engine manifest toolchain rules build dist api_diff scaffold ci)

embed_files(support FUNCTION resources HEADER support/resources.hpp ROOT ${PROJECT_SOURCE_DIR} FILES ${resources})
embed_files(dist FUNCTION python_packages HEADER dist/python_packages.hpp ROOT ${PYTHON_PACKAGES_FOLDER}
            FILES ${PYTHON_PACKAGE_FILES})
target_include_directories(support SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_include_directories(manifest SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_include_directories(bindgen_scan SYSTEM PUBLIC ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(bindgen_scan PUBLIC ${LIBCLANG_LIBRARY})
# The tool waits on compilers, so -O1 serves everywhere but in hashing.
set_source_files_properties(support/digest.cpp PROPERTIES COMPILE_OPTIONS "-O2;${restoring_flags}"
                            SKIP_PRECOMPILE_HEADERS ON)
# This stays apart so that an edit elsewhere does not compile its large contents again.
set_source_files_properties(manifest/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The scanner links nothing else of the model, so it stays small and its results outlast an edit there.
set_source_files_properties(bindgen/model/serialization.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The watcher is loaded into compilers, which may use an older C library than ours. Linked to none, it asks for no
# version of any symbol. Before glibc 2.34, dlsym was in libdl.
add_library(watcher MODULE watcher/hooks.cpp watcher/log.cpp)
target_include_directories(watcher PRIVATE .)
target_compile_options(watcher PRIVATE -fvisibility=hidden -fno-exceptions -fno-sanitize=all -fno-lto)
if(PORTABLE_ZIG)
  # Zig's C library is an old one already, and it has no file for `-l:` to find.
  target_link_options(watcher PRIVATE -nostdlib++)
else()
  target_link_options(watcher PRIVATE -nostdlib -s LINKER:--no-as-needed,-l:libdl.so.2,-z,undefs)
endif()
set(watcher_file ${CMAKE_CURRENT_BINARY_DIR}/libwatcher.so)
add_dependencies(support watcher)
set_source_files_properties(support/os/watch.cpp PROPERTIES OBJECT_DEPENDS ${watcher_file} SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS ORCHESTRATE_WATCHER="${watcher_file}" COMPILE_OPTIONS -fno-lto)

add_executable(orchestrate-scan bindgen/scan/main.cpp)
use_parts(orchestrate-scan support bindgen/model bindgen/scan)
target_precompile_headers(orchestrate-scan REUSE_FROM precompiled)

add_executable(orchestrate cli/main.cpp)
use_parts(orchestrate support engine manifest toolchain rules build dist scaffold ci cli)
target_link_libraries(orchestrate PRIVATE CLI11::CLI11)
target_precompile_headers(orchestrate REUSE_FROM precompiled)

# Loading the shared C++ library takes a sixth of a build with nothing to do. Other versions of fmt have other functions.
check_linker_flag(CXX -static-libstdc++ HAS_STATIC_CXX_LIBRARY)
if(HAS_STATIC_CXX_LIBRARY AND fmt_VERSION_MAJOR EQUAL 9)
  add_library(fmt_functions OBJECT ${PROJECT_SOURCE_DIR}/cmake/fmt_functions.cpp)
  target_link_libraries(fmt_functions PRIVATE fmt::fmt-header-only)
  target_link_libraries(orchestrate PRIVATE fmt_functions)
  target_link_options(orchestrate PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()

if(SKBUILD)
  # An old-style RPATH also serves the libraries' own dependencies. The folder ends in `lib`, since
  # LLVM's libraries look in $ORIGIN/../lib. The second path is the same folder before the wheel is installed,
  # where auditwheel looks.
  set_target_properties(orchestrate orchestrate-scan PROPERTIES
                        INSTALL_RPATH "$ORIGIN/../lib/orchestrate/lib;$ORIGIN/../data/lib/orchestrate/lib"
                        LINK_OPTIONS LINKER:--disable-new-dtags)
  install(TARGETS orchestrate orchestrate-scan DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ${LIBCLANG_BUILTIN_HEADERS}/ DESTINATION ${SKBUILD_DATA_DIR}/lib/orchestrate/include)
  install(CODE "set(PROGRAMS \"$<TARGET_FILE:orchestrate>;$<TARGET_FILE:orchestrate-scan>\")
                set(DESTINATION \"${SKBUILD_DATA_DIR}/lib/orchestrate/lib\")
                include(\"${PROJECT_SOURCE_DIR}/cmake/BundleLibraries.cmake\")")
else()
  set_target_properties(orchestrate orchestrate-scan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS orchestrate orchestrate-scan)
endif()
