include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/test_frameworks.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/RepriseTargets.cmake)
