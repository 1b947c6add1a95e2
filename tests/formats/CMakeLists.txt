reprise_test(test test_stage test_process sim_scenario)
target_compile_definitions(test_formats_test PRIVATE REPRISE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
