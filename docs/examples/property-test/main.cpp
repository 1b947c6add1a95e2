// The same code, against real brokers: billing_service HOST:PORT
#include <exception>
#include <iostream>

#include "billing.hpp"

int main(int argc, char** argv) try {
  const reprise::Context context{{{"bootstrap.servers", argc > 1 ? argv[1] : "127.0.0.1:9092"}}};
  billing::run(context, billing::Commit::after_processing, [] { return true; });
} catch (const std::exception& error) {
  std::cerr << "billing: " << error.what() << '\n';
  return 1;
}
