reprise_library(runtime core_fiber OpenSSL::SSL spdlog::spdlog Threads::Threads)
reprise_library(client real_runtime net_api)
reprise_library(console net_console)
embed_files(console_files.inc FILENAME console/*.html console/*.css console/*.js console/*.svg)
target_include_directories(real_console PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
reprise_library(bridge real_console real_runtime sim_scenario nlohmann_json::nlohmann_json)
reprise_library(commands real_bridge net_admin core_access core_log)
reprise_library(cli real_commands net_node sim_inquiry nlohmann_json::nlohmann_json)

# main.cpp, with the slow CLI11 in it, belongs to the program alone.
get_target_property(cli_sources real_cli SOURCES)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(real_cli PROPERTIES SOURCES "${cli_sources}")

add_executable(reprise cli/main.cpp)
target_compile_definitions(reprise PRIVATE REPRISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(reprise PRIVATE real_cli CLI11::CLI11)
if(PROJECT_IS_TOP_LEVEL AND NOT REPRISE_SANITIZE)
  # Under glibc's allocator a fifth of the simulator's time goes to malloc and free.
  find_package(mimalloc REQUIRED)
  target_link_libraries(reprise PRIVATE mimalloc)
endif()
set_target_properties(reprise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(reprise real_cli real_commands real_bridge sim_inquiry sim_shrink
                        real_console net_console PROPERTIES EXCLUDE_FROM_ALL TRUE)
endif()
