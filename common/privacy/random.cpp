#include "common/privacy/random.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>

#include "common/base/digest.hpp"
#include "common/base/error.hpp"

namespace hanse {
namespace {

// The generator behind RAND_priv_bytes(), which takes a lock that all threads share at each call.
int generate_secret(unsigned char* bytes, std::size_t size) {
  EVP_RAND_CTX* generator = RAND_get0_private(nullptr);
  return generator == nullptr ? 0 : EVP_RAND_generate(generator, bytes, size, 0, 0, nullptr, 0);
}

}  // namespace

void Random::FreeCipher::operator()(evp_cipher_ctx_st* cipher) const { EVP_CIPHER_CTX_free(cipher); }

Random Random::secret() { return {}; }

Random Random::seeded(std::string_view seed) {
  Random random;
  random.stream_.reset(EVP_CIPHER_CTX_new());
  const Bytes key = sha256(seed);
  const std::array<unsigned char, 16> counter{};
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "AES-256-CTR", nullptr);
  if (EVP_EncryptInit(random.stream_.get(), kCipher, reinterpret_cast<const unsigned char*>(key.data()),
                      counter.data()) != 1) {
    fail("OpenSSL cannot start AES-256");
  }
  return random;
}

void Random::fill(std::span<std::byte> bytes) {
  constexpr std::size_t kChunk = 1 << 16;
  for (std::size_t done = 0; done < bytes.size(); done += kChunk) {
    auto* chunk = reinterpret_cast<unsigned char*>(bytes.data() + done);
    int size = static_cast<int>(std::min(kChunk, bytes.size() - done));
    std::fill_n(chunk, size, 0);
    const int status =
        stream_ ? EVP_EncryptUpdate(stream_.get(), chunk, &size, chunk, size) : generate_secret(chunk, size);
    if (status != 1) fail("OpenSSL's random generator failed");
  }
}

Random::result_type Random::operator()() {
  if (left_ == 0) {
    fill(std::as_writable_bytes(std::span(words_)));
    left_ = words_.size();
  }
  return words_[--left_];
}

}  // namespace hanse
