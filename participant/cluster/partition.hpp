// An executor's side of a silo on a cluster: it decodes one partition of the rows, and sums over it.
#pragma once

#include <string_view>

#include "participant/cluster/reading.hpp"
#include "participant/data/silo.hpp"

namespace hanse::cluster {

struct Packed {
  Bytes summary;  // For the driver.
  Bytes rows;     // For the cluster to keep. With an id or a customer, the same rows give the same bytes in any order.
};

/// The table must hold whole customers.
Packed pack(const Reading& reading, const DataFile& table);

/// Packed rows, dealt to their folds. It serves every request of one snapshot.
class Partition {
 public:
  Partition(std::string_view request, std::uint32_t index, std::string_view rows);

  /// Exact partial sums. All coins come from the request, so a task that is run again gives the same reply.
  Bytes reply_to(std::string_view request) const;

 private:
  std::uint32_t index_;
  Bytes digest_;
  Silo silo_;
};

}  // namespace hanse::cluster
