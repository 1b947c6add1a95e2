#pragma once

#include <concepts>
#include <cstring>
#include <string>

#include <boost/endian/conversion.hpp>

namespace reprise {

template <std::integral Number>
Number load_big_endian(const char* from) {
  Number number;
  std::memcpy(&number, from, sizeof number);
  return boost::endian::big_to_native(number);
}

template <std::integral Number>
void store_big_endian(char* to, Number number) {
  boost::endian::native_to_big_inplace(number);
  std::memcpy(to, &number, sizeof number);
}

template <std::integral Number>
void append_big_endian(std::string& out, Number number) {
  char bytes[sizeof number];
  store_big_endian(bytes, number);
  out.append(bytes, sizeof bytes);
}

}  // namespace reprise
