#include "dc_matrix/components.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include "core/ir/edit.h"
#include "dc_matrix/dependence.h"

namespace sf95c::dc {
namespace {

using Scalars = std::set<ir::VariableId>;

class DependenceGraph {
 public:
  DependenceGraph(const ir::Program& program, const ir::Stmt& around, Scalars read_later, Solver& solver)
      : program_(program),
        region_(region_of(program, {&around, 1})),
        dependences_(program, region_, solver),
        shared_(std::move(read_later)) {
    ir::for_each_stmt(ir::body_of(around), [&](const ir::Stmt& stmt) {
      if (stmt.as<ir::Assign>() != nullptr) assigned_.merge(ir::assigned_scalars({&stmt, 1}));
    });
    add_nodes(ir::body_of(around));
  }

  std::vector<Component> components() {
    boost::adjacency_list<> graph(nodes_.size());
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
      for (std::size_t to = 0; to < nodes_.size(); ++to) {
        if (from != to && (share_a_scalar(nodes_[from], nodes_[to]) || depends(from, to)))
          boost::add_edge(from, to, graph);
      }
    }
    // Tarjan's numbers fall along the edges.
    std::vector<std::size_t> numbers(nodes_.size());
    std::vector<Component> components(boost::strong_components(graph, numbers.data()));
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      Component& own = components[components.size() - 1 - numbers[node]];
      own.statements.push_back(nodes_[node].statement);
      for (const ir::VariableId id : nodes_[node].scalars) own.shares_a_scalar |= shared_.contains(id);
    }
    return components;
  }

 private:
  struct Node {
    const ir::Stmt* statement = nullptr;
    const ir::Stmt* stretch = nullptr;  ///< The first of its neighbours, up to a loop.
    Scalars scalars;                    ///< Those that it names, and that some statement assigns.
    std::vector<const Reference*> references;
  };

  void add_nodes(const ir::Block& block) {
    for (auto at = block.begin(); at != block.end();) {
      if (const auto* loop = at->as<ir::Do>()) {
        add_nodes(loop->body);
        ++at;
        continue;
      }
      const ir::Statements stretch(at, std::find_if(at, block.end(), ir::is_loop));
      shared_.merge(ir::exposed_scalars(program_, stretch));
      for (const ir::Stmt& stmt : stretch) add_node(stmt, stretch.front());
      at += std::ssize(stretch);
    }
  }

  void add_node(const ir::Stmt& stmt, const ir::Stmt& stretch) {
    Node& node = nodes_.emplace_back(Node{&stmt, &stretch});
    ir::for_each_use(program_, {&stmt, 1}, [&](const ir::Expr& each) {
      if (assigned_.contains(each.variable())) node.scalars.insert(each.variable());
    });
    for (const Reference& each : region_.references) {
      if (ir::holds({&stmt, 1}, *each.statement)) node.references.push_back(&each);
    }
  }

  bool share_a_scalar(const Node& a, const Node& b) const {
    return std::ranges::any_of(a.scalars, [&](ir::VariableId id) {
      return b.scalars.contains(id) && (a.stretch == b.stretch || shared_.contains(id));
    });
  }

  bool depends(std::size_t from, std::size_t to) {
    for (const Reference* earlier : nodes_[from].references) {
      for (const Reference* later : nodes_[to].references) {
        if (!(earlier->is_write || later->is_write) || !dependences_.may_overlap(*earlier, *later)) continue;
        const auto end = std::ranges::mismatch(earlier->nest, later->nest).in1;
        const auto carries = [&](const ir::Stmt* loop) {
          return dependences_.may_be_carried_by(*loop, *earlier, *later);
        };
        if (std::any_of(earlier->nest.begin() + 1, end, carries) ||
            (from < to && dependences_.within_iteration(*end[-1], *earlier, *later)))
          return true;
      }
    }
    return false;
  }

  const ir::Program& program_;
  Region region_;
  Dependences dependences_;
  Scalars assigned_;  ///< Not by a DO alone.
  Scalars shared_;
  std::vector<Node> nodes_;  ///< In the order of the source.
};

}  // namespace

std::vector<Component> components_of(const ir::Program& program, const ir::Stmt& around,
                                     const std::set<ir::VariableId>& read_later, Solver& solver) {
  return DependenceGraph(program, around, read_later, solver).components();
}

}  // namespace sf95c::dc
