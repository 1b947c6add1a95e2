# Every library of core and net but core/fiber, which keeps the thread's scheduler and maps stacks.
set(pure_libraries)
foreach(floor core net)
  get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/${floor} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL STATIC_LIBRARY AND NOT target STREQUAL core_fiber)
      list(APPEND pure_libraries ${target})
    endif()
  endforeach()
endforeach()
list(TRANSFORM pure_libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE pure_files)
list(JOIN pure_files "|" pure_files)

add_library(test_floors_offender STATIC offender/offender.cpp)

add_executable(test_floors includes_test.cpp symbols_test.cpp)
add_dependencies(test_floors test_floors_offender ${pure_libraries})
target_link_libraries(test_floors PRIVATE test_process fmt::fmt GTest::gmock_main)
target_compile_definitions(test_floors PRIVATE
  REPRISE_NM="${CMAKE_NM}"
  REPRISE_OFFENDER="$<TARGET_FILE:test_floors_offender>"
  REPRISE_PURE_LIBRARIES="${pure_files}"
  REPRISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(test_floors DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES TIMEOUT 600)
