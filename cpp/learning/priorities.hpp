// Draws records in proportion to their priorities, from a binary tree of sums.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

namespace tdplay {

class Priorities {
 public:
  double total() const { return nodes_[1].sum; }
  float highest() const { return nodes_[1].highest; }

  void set(size_t index, float priority) {
    if (index >= leaves()) grow(std::bit_ceil(index + 1));
    nodes_[leaves() + index] = {priority, priority};
    for (size_t node = (leaves() + index) / 2; node > 0; node /= 2) join(node);
  }

  // The index at which the running sum passes this share of the total.
  size_t at(double share) const {
    double left = share * total();
    size_t node = 1;
    while (node < leaves()) {
      node *= 2;
      if (left >= nodes_[node].sum && nodes_[node + 1].sum > 0) left -= nodes_[node++].sum;
    }
    return node - leaves();
  }

 private:
  struct Node {
    double sum = 0;
    float highest = 0;
  };

  size_t leaves() const { return nodes_.size() / 2; }

  // Sums are worked out afresh, so they depend only on the priorities and a run resumes exactly.
  void join(size_t node) {
    const Node left = nodes_[2 * node];
    const Node right = nodes_[2 * node + 1];
    nodes_[node] = {left.sum + right.sum, std::max(left.highest, right.highest)};
  }

  void grow(size_t count) {
    std::vector<Node> larger(2 * count);
    std::copy_n(&nodes_[leaves()], leaves(), &larger[count]);
    nodes_ = std::move(larger);
    for (size_t node = count - 1; node > 0; --node) join(node);
  }

  std::vector<Node> nodes_ = std::vector<Node>(2);
};

}  // namespace tdplay
