file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_faults ${sources})
target_link_libraries(test_faults PRIVATE net_wire real_runtime sim_check test_process test_rdkafka
                                          GTest::gmock_main)
target_compile_definitions(test_faults PRIVATE REPRISE_PROGRAM="$<TARGET_FILE:reprise>")

# The simulator takes the same code through more faults under the sanitizers. The target is still
# declared there, because that is where clang-tidy finds its files.
if(REPRISE_SANITIZE)
  set_target_properties(test_faults PROPERTIES EXCLUDE_FROM_ALL TRUE)
else()
  gtest_discover_tests(test_faults DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600)
endif()
