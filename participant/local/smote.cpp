#include <tbb/parallel_for.h>

#include <algorithm>
#include <nanoflann.hpp>

#include "participant/local/sampling.hpp"

namespace hanse {
namespace {

constexpr std::size_t kNeighbours = 5;

/// Rows in the basis's standardised features, in the form that nanoflann reads.
struct Points {
  std::vector<float> values;  // Row by row.
  std::size_t width = 0;

  Points(const Rows& rows, const Basis& basis) : values(rows.count * basis.width()), width(basis.width()) {
    sum_over(rows, basis.features, 0, [&](const simd::Vectors& vectors, std::size_t first, std::span<double>) {
      for (std::size_t i = 0; i < vectors.count; ++i) {
        for (std::size_t j = 0; j < width; ++j) values[(first + i) * width + j] = vectors.coordinate(j)[i];
      }
    });
  }

  std::size_t kdtree_get_point_count() const { return values.size() / width; }
  float kdtree_get_pt(std::size_t row, std::size_t column) const { return values[row * width + column]; }
  static bool kdtree_get_bbox(auto& /*box*/) { return false; }
};

using Nearest = nanoflann::KNNResultSet<float, std::uint32_t>;

/// Runs `search` for each row. With too few rows some neighbours repeat, and a lone row is its own.
void find_neighbours(std::size_t row, std::span<std::uint32_t> neighbours, const auto& search) {
  std::array<std::uint32_t, kNeighbours + 1> nearest{};
  std::array<float, kNeighbours + 1> distances{};
  Nearest found(nearest.size());
  found.init(nearest.data(), distances.data());
  search(found);
  for (std::size_t k = 0; k < kNeighbours; ++k) {
    neighbours[row * kNeighbours + k] = found.size() > 1 ? nearest[1 + k % (found.size() - 1)] : row;
  }
}

void search_tree(const Points& points, std::span<std::uint32_t> neighbours) {
  using Index = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Adaptor<float, Points>, Points>;
  const Index index(static_cast<int>(points.width), points, {32});
  tbb::parallel_for(std::size_t{0}, points.kdtree_get_point_count(), [&](std::size_t row) {
    find_neighbours(row, neighbours,
                    [&](Nearest& found) { index.findNeighbors(found, &points.values[row * points.width], {}); });
  });
}

// Apart from a term in the row x alone, its squared distance to y is ‖y‖² − 2x·y, and all x·y are one matrix product.
void search_all_pairs(const Points& points, std::span<std::uint32_t> neighbours) {
  constexpr std::size_t kAtOnce = 64;
  const std::size_t rows = points.kdtree_get_point_count();
  std::vector<float> others(points.values.size());  // The first coordinate, which is one in x, carries ‖y‖².
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t j = 1; j < points.width; ++j) {
      others[row] += std::pow(points.kdtree_get_pt(row, j), 2.0F);
      others[j * rows + row] = -2 * points.kdtree_get_pt(row, j);
    }
  }
  tbb::parallel_for(std::size_t{0}, rows, kAtOnce, [&](std::size_t first) {
    const std::size_t count = std::min(kAtOnce, rows - first);
    thread_local std::vector<float> distances;
    distances.resize(count * rows);
    simd::transform(std::span(points.values).subspan(first * points.width, count * points.width),
                    {others.data(), points.width, rows}, distances.data());
    for (std::size_t k = 0; k < count; ++k) {
      find_neighbours(first + k, neighbours, [&](Nearest& found) {
        const float* to = &distances[k * rows];
        float worst = found.worstDist();
        for (std::uint32_t other = 0; other < rows; ++other) {
          if (to[other] < worst && found.addPoint(to[other], other)) worst = found.worstDist();
        }
      });
    }
  });
}

// A tree prunes little unless there are many more rows than its dimensions have corners.
std::vector<std::uint32_t> neighbours_of(const Points& points) {
  const std::size_t rows = points.kdtree_get_point_count();
  std::vector<std::uint32_t> neighbours(rows * kNeighbours);
  (std::log2(rows) < static_cast<double>(points.width) && rows < 20'000 ? search_all_pairs : search_tree)(points,
                                                                                                          neighbours);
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
      neighbours_of({seeds.table.rows(), plain_basis(seeds.table.rows(), inputs)});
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
