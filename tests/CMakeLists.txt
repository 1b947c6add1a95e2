find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(rc_params seed=1)

# One folder is one test program: reprise_test(log ...) in tests/core/ makes test_core_log.
function(reprise_test folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME floor)
  set(target test_${floor}_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -O0)  # Optimising a test costs more than it saves.
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main rapidcheck)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=${rc_params}")
endfunction()

add_subdirectory(process)
add_subdirectory(rdkafka)
add_subdirectory(floors)
add_subdirectory(core)
add_subdirectory(net)
add_subdirectory(sim)
add_subdirectory(real)
add_subdirectory(faults)
add_subdirectory(package)
add_subdirectory(bench)
