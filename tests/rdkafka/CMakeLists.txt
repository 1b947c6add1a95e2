pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

add_library(test_rdkafka STATIC handle.cpp)
target_include_directories(test_rdkafka PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_rdkafka PUBLIC PkgConfig::rdkafka Threads::Threads)
