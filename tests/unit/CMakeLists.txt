find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources} ../fuzz/parsers.cpp)
target_compile_definitions(unit-tests PRIVATE FUZZ_FINDINGS="${CMAKE_CURRENT_SOURCE_DIR}/../fuzz/found")
target_compile_options(unit-tests PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers -Werror)
target_link_libraries(unit-tests PRIVATE stages GTest::gtest_main)
add_test(NAME unit COMMAND unit-tests)
