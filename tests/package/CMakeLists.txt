# So that the linter knows how to compile the example. example_test.sh is what tests it.
file(GLOB example_sources ${PROJECT_SOURCE_DIR}/docs/examples/property-test/*.cpp)
add_library(test_package OBJECT EXCLUDE_FROM_ALL ${example_sources})
target_link_libraries(test_package PRIVATE Reprise::testkit)
