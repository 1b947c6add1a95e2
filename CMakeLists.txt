cmake_minimum_required(VERSION 3.25)
project(reprise VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A Kafka-protocol broker whose every failure can be replayed")

option(REPRISE_TESTS "Build the tests" OFF)
option(REPRISE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)  # Several times quicker from cold.
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 raises these falsely inside std::string, std::optional and intrusive lists.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-dangling-pointer)
endif()
if(REPRISE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(REPRISE_SANITIZE _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(real/package/dependencies.cmake)
find_package(CLI11 REQUIRED)

# One folder is one library: reprise_library(log ...) in core/ makes core_log of core/log/*.cpp.
function(reprise_library folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME floor)
  set(target ${floor}_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(net)
add_subdirectory(sim)
add_subdirectory(real)
add_subdirectory(real/package)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(real/deploy)
endif()

if(REPRISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
