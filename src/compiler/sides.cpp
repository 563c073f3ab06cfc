#include "compiler/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "compiler/outline.hpp"

namespace ferry::compiler {
namespace {

/// The body of a device function, or else the tokens of one line.
struct Piece {
  Range range;
  bool is_body = false;
  bool is_for_both = false;
};

/// A { that is the same on both sides: its file, its line, and how many come before it there.
using Brace = std::tuple<std::string_view, std::size_t, std::size_t>;
/// The bodies that the device runs, and whether the host may too.
using Bodies = std::map<Brace, bool>;

class Side {
 public:
  explicit Side(std::string_view text)
      : tokens_(text, Tokens::Stage::preprocessed), within_functions_(within_functions(tokens_)) {}

  Bodies device_bodies() const {
    Bodies bodies;
    std::set<std::string_view> declared;
    for (const Declaration& function : outline(tokens_)) {
      if (!function.is_for_device) continue;
      if (function.body) bodies[brace_at(function.body->first)] = function.is_for_host;
      if (function.parameters && !function.body)
        declared.insert(tokens_[function.name.last - 1].text);
    }
    // A definition need not repeat the keywords of its declaration.
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (within_functions_[at] || !declared.contains(tokens_[at].text) || !tokens_[at + 1].is("("))
        continue;
      std::size_t brace = tokens_.skip(at + 1);
      while (tokens_[brace].is_any({"const", "noexcept"})) ++brace;
      if (tokens_[brace].is("{")) bodies.try_emplace(brace_at(brace), true);
    }
    return bodies;
  }

  void cut_into_pieces(const Bodies& bodies) {
    const auto body_at = [&](std::size_t at) {
      return tokens_[at].is("{") ? bodies.find(brace_at(at)) : bodies.end();
    };
    for (std::size_t at = 0; at < tokens_.size(); at = pieces_.back().range.last) {
      if (tokens_[at].in_system_header) system_headers_.insert(tokens_[at].file);
      if (const auto body = body_at(at); body != bodies.end()) {
        pieces_.push_back({{at, tokens_.skip(at)}, true, body->second});
        continue;
      }
      std::size_t end = at + 1;
      while (share_line(at, end) && body_at(end) == bodies.end()) ++end;
      pieces_.push_back({{at, end}});
    }
  }

  /// The two sides may include the system's headers in different orders, so those come from one.
  void drop_system_headers_of(const Side& other) {
    std::erase_if(pieces_, [&](const Piece& piece) {
      return is_systems(piece) && other.system_headers_.contains(tokens_[piece.range.first].file);
    });
  }

  bool is_systems(const Piece& piece) const { return tokens_[piece.range.first].in_system_header; }
  std::span<const Piece> pieces() const { return pieces_; }
  std::string spell(const Piece& piece) const {
    return tokens_.spell(piece.range.first, piece.range.last);
  }

  /// What a piece has in common with its twin on the other side.
  auto identity(const Piece& piece) const {
    const Token& first = tokens_[piece.range.first];
    return std::tuple(first.line, first.file, piece.is_body ? "" : spell(piece));
  }

  std::string text(std::span<const Piece> pieces) const {
    std::string text;
    for (const Piece& piece : pieces) {
      const auto [first, last] = piece.range;
      const std::size_t start = tokens_.offset(first);
      text += tokens_.line_marker(first);
      text += tokens_.text().substr(
          start, tokens_.offset(last - 1) + tokens_[last - 1].text.size() - start);
    }
    return text;
  }

  bool declares_device_code(std::span<const Piece> pieces) const {
    if (pieces.empty()) return false;
    for (std::size_t at = pieces.front().range.first; at < pieces.back().range.last; ++at) {
      if (is_space_keyword(tokens_[at]) && !tokens_[at].is("__host__")) return true;
    }
    return false;
  }

  bool is_in_function(const Piece& piece) const { return within_functions_[piece.range.first]; }

 private:
  bool share_line(std::size_t one, std::size_t other) const {
    return tokens_[one].line == tokens_[other].line && tokens_[one].file == tokens_[other].file;
  }

  Brace brace_at(std::size_t at) const {
    std::size_t earlier = 0;
    for (std::size_t before = at - 1; share_line(at, before); --before)
      earlier += tokens_[before].is("{") ? 1U : 0U;
    return {tokens_[at].file, tokens_[at].line, earlier};
  }

  Tokens tokens_;
  std::vector<bool> within_functions_;
  std::vector<Piece> pieces_;
  std::set<std::string_view> system_headers_;
};

/// For what lies between two pieces that both sides have.
std::string choose(const Side& host, std::span<const Piece> hosts, const Side& device,
                   std::span<const Piece> devices) {
  if (devices.empty() || device.is_in_function(devices.front())) return host.text(hosts);
  std::vector<Piece> systems;
  std::ranges::copy_if(hosts, std::back_inserter(systems),
                       [&](const Piece& piece) { return host.is_systems(piece); });
  const bool takes_devices = systems.size() == hosts.size() || device.declares_device_code(devices);
  return takes_devices ? host.text(systems) + device.text(devices) : host.text(hosts);
}

std::string combine(const Side& host, const Piece& hosts, const Side& device,
                    const Piece& devices) {
  if (!devices.is_for_both || host.spell(hosts) == device.spell(devices))
    return device.text({&devices, 1});
  return fmt::format(" {{ if (::ferry_sim::on_device()) {} else {} }}", device.text({&devices, 1}),
                     host.text({&hosts, 1}));
}

}  // namespace

std::string merge_sides(std::string_view host_text, std::string_view device_text) {
  Side host(host_text);
  Side device(device_text);
  const Bodies bodies = device.device_bodies();
  host.cut_into_pieces(bodies);
  device.cut_into_pieces(bodies);
  device.drop_system_headers_of(host);
  const std::span<const Piece> hosts = host.pieces();
  const std::span<const Piece> devices = device.pieces();
  std::map<decltype(device.identity({})), std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < devices.size(); ++i) places[device.identity(devices[i])].push_back(i);

  std::string merged;
  std::size_t host_done = 0;
  std::size_t device_done = 0;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const std::vector<std::size_t>& twins = places[host.identity(hosts[i])];
    const auto twin = std::ranges::lower_bound(twins, device_done);
    if (twin == twins.end()) continue;
    merged += choose(host, hosts.subspan(host_done, i - host_done), device,
                     devices.subspan(device_done, *twin - device_done));
    merged += combine(host, hosts[i], device, devices[*twin]);
    host_done = i + 1;
    device_done = *twin + 1;
  }
  return merged + choose(host, hosts.subspan(host_done), device, devices.subspan(device_done)) +
         "\n";
}

}  // namespace ferry::compiler
