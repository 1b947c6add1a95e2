reprise_test(runtime real_runtime sim_world test_process)

reprise_test(cli real_cli test_process)
add_dependencies(test_real_cli reprise)
target_compile_definitions(test_real_cli PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>"
                                                 REPRISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

reprise_test(commands real_commands test_process)
add_dependencies(test_real_commands reprise)
target_compile_definitions(test_real_commands PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>"
                                                      REPRISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# With REPRISE_TEST_SERVERS set, it tests the client against those brokers instead.
reprise_test(client Reprise::client test_process nlohmann_json::nlohmann_json)
add_dependencies(test_real_client reprise)
target_compile_definitions(test_real_client PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>")

reprise_test(bridge test_process nlohmann_json::nlohmann_json)
add_executable(test_copier bridge/copier/copier.cpp)
target_link_libraries(test_copier PRIVATE Reprise::client)
add_dependencies(test_real_bridge reprise test_copier)
target_compile_definitions(test_real_bridge PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>"
                                                    REPRISE_COPIER="$<TARGET_FILE:test_copier>")
