file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench_load ${sources})
target_link_libraries(bench_load PRIVATE test_rdkafka core_base core_fiber)
