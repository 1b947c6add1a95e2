# Reprise::client and Reprise::testkit, for find_package and FetchContent alike. They give their
# users the public headers, and nothing of what stands behind those.
include(CMakePackageConfigHelpers)

function(public_library name implementation headers)
  add_library(reprise_${name} INTERFACE)
  add_library(Reprise::${name} ALIAS reprise_${name})
  set_target_properties(reprise_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(reprise_${name} INTERFACE cxx_std_20)
  target_include_directories(reprise_${name} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${headers}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(reprise_${name} INTERFACE $<LINK_ONLY:${implementation}> ${ARGN})
endfunction()

include(test_frameworks.cmake)
public_library(client real_client net/api)
public_library(testkit sim_kit sim/kit reprise_client $<TARGET_NAME_IF_EXISTS:GTest::gmock>
               $<TARGET_NAME_IF_EXISTS:rapidcheck>)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(libraries)
foreach(floor core net sim real)
  get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/${floor} BUILDSYSTEM_TARGETS)
  list(APPEND libraries ${targets})
endforeach()
list(REMOVE_ITEM libraries reprise real_cli real_commands real_bridge sim_inquiry sim_shrink
     real_console net_console)
foreach(library IN LISTS libraries)
  set_target_properties(${library} PROPERTIES EXPORT_NAME internal_${library})
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Reprise)
write_basic_package_version_file(RepriseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS reprise COMPONENT program)
install(TARGETS reprise_client reprise_testkit ${libraries} EXPORT RepriseTargets
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/reprise)
install(EXPORT RepriseTargets NAMESPACE Reprise:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/net/api/reprise ${PROJECT_SOURCE_DIR}/sim/kit/reprise
        TYPE INCLUDE)
install(FILES RepriseConfig.cmake dependencies.cmake test_frameworks.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/RepriseConfigVersion.cmake
        DESTINATION ${package_dir})
