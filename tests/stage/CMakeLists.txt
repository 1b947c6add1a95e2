add_library(test_stage STATIC stage.cpp)
target_link_libraries(test_stage PUBLIC net_console net_node sim_world)
