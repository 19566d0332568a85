// Ownership, errors and PEM text for OpenSSL's objects.
#pragma once

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>
#include <string_view>

#include "common/base/error.hpp"

namespace hanse::openssl {

/// Throws `problem`, with OpenSSL's reason, unless `succeeded`.
inline void require(bool succeeded, std::string_view problem) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  if (reason == nullptr) fail("{}", problem);
  fail("{} ({})", problem, reason);
}

template <class T>
std::unique_ptr<T, void (*)(T*)> own(T* object, void (*release)(T*)) {
  return {object, release};
}

inline auto reader(std::string_view text) {
  return own(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())), BIO_free_all);
}

/// What `write` puts into a BIO.
template <class Write>
std::string written(Write write) {
  const auto buffer = own(BIO_new(BIO_s_mem()), BIO_free_all);
  require(write(buffer.get()), "OpenSSL cannot write an object as text");
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(buffer.get(), &text));
  return {text, size};
}

/// Keeps OpenSSL from asking the terminal for a passphrase.
inline int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

inline const unsigned char* bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

}  // namespace hanse::openssl
