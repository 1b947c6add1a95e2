cmake_minimum_required(VERSION 3.25)
project(billing LANGUAGES CXX)

# The simulator is several times faster when it is optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(REPRISE_GIT_URL "" CACHE STRING "Build Reprise from this repository, if none is installed")
set(REPRISE_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(REPRISE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Reprise GIT_REPOSITORY ${REPRISE_GIT_URL} GIT_TAG ${REPRISE_GIT_TAG})
  FetchContent_MakeAvailable(Reprise)
else()
  find_package(Reprise REQUIRED)
endif()
find_package(GTest REQUIRED)

# One piece of code, for production and for the simulator.
add_library(billing billing.cpp)
target_link_libraries(billing PUBLIC Reprise::client)

add_executable(billing_service main.cpp)
target_link_libraries(billing_service PRIVATE billing)

add_executable(billing_test billing_test.cpp)
target_link_libraries(billing_test PRIVATE billing Reprise::testkit GTest::gtest_main)

enable_testing()
add_test(NAME mended_code_passes COMMAND billing_test --gtest_filter=Billing.*)
# The hasty code is meant to fail, and for the right reason. `ctest -V` shows how.
add_test(NAME hasty_code_is_caught COMMAND billing_test --gtest_filter=HastyBilling.*)
set_tests_properties(hasty_code_is_caught PROPERTIES
                     PASS_REGULAR_EXPRESSION "unprocessed: after the fault at [^\n]*: app\\)")
# Without this, RapidCheck draws other cases each time.
set_tests_properties(mended_code_passes hasty_code_is_caught PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
