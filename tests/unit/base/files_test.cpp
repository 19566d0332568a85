#include "common/base/files.hpp"

#include <gtest/gtest.h>

#include "common/base/digest.hpp"
#include "common/base/error.hpp"
#include "tests/support/scratch.hpp"

namespace hanse {
namespace {

TEST(Files, AWriteNeverReplacesAFileUnlessAskedAndLeavesNothingBehind) {
  const testing::Scratch folder;
  write_file(folder / "a", "first");
  EXPECT_THROW(write_file(folder / "a", "second"), Error);
  EXPECT_EQ(read_file(folder / "a"), "first");
  write_file(folder / "a", "third", {.replace = true});
  EXPECT_EQ(read_file(folder / "a"), "third");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ASecretIsReadableByItsOwnerOnly) {
  using std::filesystem::perms;
  const testing::Scratch folder;
  write_file(folder / "key", "secret", {.owner_only = true});
  EXPECT_EQ(status(folder / "key").permissions(), perms::owner_read | perms::owner_write);
}

TEST(Digest, MatchesTheFips180Example) {
  EXPECT_EQ(to_hex(sha256("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(from_hex(to_hex(sha256("abc"))), sha256("abc"));
  EXPECT_EQ(from_hex("00fF"), Bytes("\0\xff", 2));
  for (const char* bad : {"0g", "abc", "-1", "+1", " 1", "0x"}) EXPECT_THROW(from_hex(bad), Error) << bad;
}

}  // namespace
}  // namespace hanse
