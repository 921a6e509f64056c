# A project of its own, since libFuzzer needs Clang. See `run`.
cmake_minimum_required(VERSION 3.21)
project(fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(fmt REQUIRED)

set(tool ${PROJECT_SOURCE_DIR}/../../orchestrator)
set(sources engine/read_reports rules/mentions manifest/line bindgen/model/comments support/depfile support/digest
            support/byte_source support/elf support/pe support/os/environment support/os/files support/os/process
            support/os/signals support/os/spawn support/os/terminal support/patterns support/quote support/text
            support/words)
list(TRANSFORM sources REPLACE ".+" "${tool}/\\0.cpp")
add_executable(parsers parsers.cpp ${sources})
target_include_directories(parsers PRIVATE ${tool} ${tool}/../bindings/include)
target_compile_definitions(parsers PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(parsers PRIVATE -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(parsers PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(parsers PRIVATE fmt::fmt)
