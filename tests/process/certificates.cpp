#include "tests/process/certificates.hpp"

#include <stdexcept>

namespace reprise::process {

Authority::Authority() {
  make_pair("authority", {});
}

std::string Authority::issue(const std::string& name) const {
  make_pair(name, {"-CA", "authority.crt", "-CAkey", "authority.key", "-addext",
                   "basicConstraints=CA:FALSE", "-addext", "subjectAltName=IP:127.0.0.1"});
  write_file(path_of(name + ".pem"),
             read_file(path_of(name + ".key")) + read_file(path_of(name + ".crt")));
  return path_of(name + ".pem");
}

void Authority::make_pair(const std::string& name, std::vector<std::string> words) const {
  words.insert(
      words.begin(),
      {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days",
       "2", "-subj", "/O=Tests/CN=" + name, "-keyout", name + ".key", "-out", name + ".crt"});
  openssl(std::move(words));
}

void Authority::openssl(std::vector<std::string> words) const {
  words.insert(words.begin(), "openssl");
  const Outcome outcome = run({words, folder_.path()});
  if (outcome.status != 0) throw std::runtime_error{outcome.err};
}

}  // namespace reprise::process
