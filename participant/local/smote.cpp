#include <tbb/parallel_for.h>

#include <algorithm>
#include <nanoflann.hpp>

#include "participant/local/sampling.hpp"

namespace hanse {
namespace {

constexpr std::size_t kNeighbours = 5;

/// Rows in the design's standardised features, in the form that nanoflann reads.
struct Points {
  std::vector<float> values;  // Row by row.
  std::size_t width = 0;

  Points(const Rows& rows, const PlainDesign& design) : values(rows.count * design.width()), width(design.width()) {
    sum_over(rows, design.features, 0, [&](const simd::Vectors& vectors, std::size_t first, std::span<double>) {
      for (std::size_t i = 0; i < vectors.count; ++i) {
        for (std::size_t j = 0; j < width; ++j) values[(first + i) * width + j] = vectors.coordinate(j)[i];
      }
    });
  }

  std::size_t kdtree_get_point_count() const { return values.size() / width; }
  float kdtree_get_pt(std::size_t row, std::size_t column) const { return values[row * width + column]; }
  static bool kdtree_get_bbox(auto& /*box*/) { return false; }
};

/// Each row's nearest others. With too few rows some repeat, and a lone row is its own neighbour.
std::vector<std::uint32_t> neighbours_of(const Points& points) {
  using Index = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Adaptor<float, Points>, Points>;
  const Index index(static_cast<int>(points.width), points, {32});
  std::vector<std::uint32_t> neighbours(points.kdtree_get_point_count() * kNeighbours);
  tbb::parallel_for(std::size_t{0}, points.kdtree_get_point_count(), [&](std::size_t row) {
    std::array<std::uint32_t, kNeighbours + 1> nearest{};
    std::array<float, kNeighbours + 1> distances{};
    const std::size_t found =
        index.knnSearch(&points.values[row * points.width], nearest.size(), nearest.data(), distances.data());
    for (std::size_t k = 0; k < kNeighbours; ++k) {
      neighbours[row * kNeighbours + k] = found > 1 ? nearest[1 + k % (found - 1)] : row;
    }
  });
  return neighbours;
}

struct Blend {
  std::uint32_t near = 0;
  std::uint32_t far = 0;
  float along = 0;  // At most a half.
};

}  // namespace

Subsample with_synthetic_rows(const Examples& examples, std::span<const Input> inputs, std::size_t count,
                              std::uint64_t key) {
  const auto [genuine, frauds] = examples.counts();
  const Label rare = frauds <= genuine ? Label::fraud : Label::genuine;
  const Subsample seeds =
      take(examples, pick_where(examples.size(), [&](std::size_t row) { return examples.labels[row] == rare; }));
  const std::vector<std::uint32_t> neighbours =
      neighbours_of({seeds.table.rows(), plain_design(seeds.table.rows(), inputs)});
  Subsample all = take(
      examples, pick_where(examples.size(), [&](std::size_t row) { return examples.labels[row] != Label::unlabelled; }),
      count);
  std::vector<Blend> blends(count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto pair = static_cast<std::size_t>(double{coin(key, k)} * static_cast<double>(neighbours.size()));
    const float along = coin(~key, k);
    const auto row = static_cast<std::uint32_t>(pair / kNeighbours);
    blends[k] = along < 0.5F ? Blend{row, neighbours[pair], along} : Blend{neighbours[pair], row, 1 - along};
    all.weights.push_back(seeds.weights[row]);
  }
  all.table.labels.resize(all.weights.size(), rare);
  tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t input) {
    const std::vector<float>& ends = seeds.table.inputs[input];
    const bool is_number = inputs[input].levels.empty();
    std::vector<float>& column = all.table.inputs[input];
    column.resize(all.table.size());
    std::ranges::transform(blends, column.end() - static_cast<std::ptrdiff_t>(count), [&](const Blend& blend) {
      const float between = ends[blend.near] + blend.along * (ends[blend.far] - ends[blend.near]);
      return is_number && std::isfinite(between) ? between : ends[blend.near];
    });
  });
  return all;
}

}  // namespace hanse
