// A read-only HTTP server on a thread of its own, for status pages and monitoring.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/net/address.hpp"

namespace hanse {

struct HttpPage {
  std::string body;
  std::string type = "text/html; charset=utf-8";
};

class HttpServer {
 public:
  /// Gives the page at a path, or nothing where there is none.
  using Pages = std::function<std::optional<HttpPage>(std::string_view path)>;

  HttpServer(const Address& address, Pages pages);
  ~HttpServer();

  Address address() const;

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace hanse
