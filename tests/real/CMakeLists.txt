reprise_test(runtime real_runtime sim_world)

reprise_test(cli real_cli test_process)
add_dependencies(test_real_cli reprise)
target_compile_definitions(test_real_cli PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>"
                                                 REPRISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
