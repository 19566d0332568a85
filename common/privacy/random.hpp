// Random bits: secret ones from OpenSSL's private generator, or a repeatable stream for a simulation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

struct evp_cipher_ctx_st;

namespace hanse {

/// A uniform random bit generator. It is not thread-safe: make one for each task.
class Random {
 public:
  using result_type = std::uint64_t;

  static Random secret();
  /// AES-256 in counter mode under the hash of `seed`: the same seed gives the same bits on any machine.
  static Random seeded(std::string_view seed);

  void fill(std::span<std::byte> bytes);
  result_type operator()();
  /// Uniform on [0, 1).
  double unit() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }

 private:
  struct FreeCipher {
    void operator()(evp_cipher_ctx_st* cipher) const;
  };
  Random() = default;

  std::unique_ptr<evp_cipher_ctx_st, FreeCipher> stream_;
  std::array<result_type, 128> words_{};
  std::size_t left_ = 0;
};

}  // namespace hanse
