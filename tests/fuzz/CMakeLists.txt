file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_fuzz_targets STATIC ${sources})
target_compile_options(test_fuzz_targets PRIVATE -O0)
target_link_libraries(test_fuzz_targets PUBLIC test_stage sim_scenario)

# It is declared in every tree, so that clang-tidy finds it, but links only in the preset `fuzz`.
add_executable(fuzzer EXCLUDE_FROM_ALL main/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE test_fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

reprise_test(test test_fuzz_targets)
