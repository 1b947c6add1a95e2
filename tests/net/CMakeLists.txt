reprise_test(wire net_wire)
reprise_test(kafka net_node net_client sim_world)
reprise_test(client sim_cluster)
reprise_test(http net_http sim_world)
