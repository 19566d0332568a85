#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <fstream>

#include "common/base/files.hpp"
#include "common/net/frames.hpp"
#include "common/net/proxy.hpp"
#include "coordinator/journal.hpp"
#include "tests/support/scratch.hpp"

namespace hanse {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Frames, ArriveWholeHoweverTheStreamIsCut) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& payloads) {
    Bytes stream;
    for (const auto& payload : payloads) stream += encode_frame(FrameKind::message, payload);
    FrameDecoder decoder;
    std::vector<std::string> arrived;
    for (std::size_t offset = 0; offset < stream.size();) {
      const auto piece = *rc::gen::inRange<std::size_t>(1, 40);
      decoder.feed(std::string_view(stream).substr(offset, piece));
      offset += piece;
      while (const auto frame = decoder.next()) arrived.push_back(frame->payload);
    }
    RC_ASSERT(arrived == payloads);
    RC_ASSERT(!decoder.is_within_frame());
  }));
}

TEST(Frames, AnOversizedOneIsRefusedOnItsHeaderAlone) {
  FrameDecoder decoder;
  decoder.feed(from_hex("0010000001"));
  EXPECT_THAT([&] { decoder.next(); }, ThrowsMessage<Error>(HasSubstr("268435457 bytes is over the limit")));
}

TEST(Messages, HaveTheDocumentedLayout) {
  // The version, cereal's mark of little-endian, the request's number, the message's index, and a string.
  EXPECT_EQ(to_hex(encode(Envelope{7, ListJobs{"ab"}})),
            "0001"
            "01"
            "0700000000000000"
            "0b000000"
            "0200000000000000"
            "6162");
}

TEST(Messages, AreRefusedWhenCutAnywhere) {
  const Bytes whole = encode(Envelope{1, Answers{{{{1, -2, 3}}, {{}}}, "receipt"}});
  EXPECT_EQ(std::get<Answers>(decode_envelope(whole).message).answers.front().values,
            (std::vector<std::int64_t>{1, -2, 3}));
  for (std::size_t size = 0; size < whole.size(); ++size) EXPECT_THROW(decode_envelope(whole.substr(0, size)), Error);
}

TEST(Messages, AnUnknownQueryKindIsRefused) {
  EXPECT_THROW(decode_envelope(encode(Envelope{1, Offer{.kinds = {static_cast<QueryKind>(200)}}})), Error);
}

TEST(Address, IsAHostAndAPortAndNothingElse) {
  for (const auto* good : {"bank.example.org:7443", "10.0.0.1:0", "[::1]:65535"})
    EXPECT_EQ(to_text(*parse_address(good)), good);
  for (const auto* bad :
       {"", "host", ":1", "host:", "host:65536", "host:-1", "::1:80", "a b:1", "a\r\nX:1", "http://a:1"}) {
    EXPECT_FALSE(parse_address(bad)) << bad;
  }
}

TEST(Proxy, GetsTheCredentialsAsInRfc7617) {
  EXPECT_EQ(connect_request({.coordinator = {"hanse.example.org", 7443}, .proxy_credentials = "Aladdin:open sesame"}),
            "CONNECT hanse.example.org:7443 HTTP/1.1\r\nHost: hanse.example.org:7443\r\n"
            "Proxy-Authorization: Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==\r\n\r\n");
}

TEST(Proxy, OpensTheTunnelOnlyWithASuccess) {
  EXPECT_NO_THROW(check_connect_response("HTTP/1.0 200 Connection established\r\n\r\n"));
  for (const auto* bad : {"HTTP/1.1 403 No 200\r\n\r\n", "SSH-2.0 200\r\n\r\n", "HTTP/1.1\r\n\r\n"}) {
    EXPECT_THROW(check_connect_response(bad), Error) << bad;
  }
}

std::vector<std::string> hashes_in(const std::filesystem::path& folder) {
  Journal journal(folder);
  std::vector<std::string> hashes;
  while (const auto round = journal.replay()) hashes.push_back(round->request_hash);
  return hashes;
}

TEST(Journal, KeepsItsWholeRoundsAndGoesOnWhereverACrashCutsIt) {
  const testing::Scratch folder;
  Journal(folder.path()).record({.request_hash = "first", .banks = {{"north", {{{1, 2}}}}}});
  const std::size_t first_end = file_size(folder / "rounds");
  Journal(folder.path()).record({.request_hash = "second", .missing = {{"south", "was away"}}});
  const Bytes whole = read_file(folder / "rounds");
  EXPECT_THAT(hashes_in(folder.path()), ::testing::ElementsAre("first", "second"));
  for (std::size_t size = first_end; size < whole.size(); ++size) {
    // A power cut can leave zeros in place of the last bytes.
    for (const Bytes& tail : {Bytes(), Bytes(whole.size() - size, '\0')}) {
      std::ofstream(folder / "rounds", std::ios::binary) << whole.substr(0, size) + tail;
      Journal(folder.path()).record({.request_hash = "again"});
      EXPECT_THAT(hashes_in(folder.path()), ::testing::ElementsAre("first", "again")) << size;
    }
  }
}

}  // namespace
}  // namespace hanse
