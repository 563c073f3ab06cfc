#include "source/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "source/outline.hpp"

namespace ferry::source {
namespace {

/// The body of a device function, or else the tokens of one line.
struct Piece {
  Range range;
  bool is_body = false;
  bool is_for_both = false;
};

class Side {
 public:
  explicit Side(std::string_view text)
      : tokens_(text, Tokens::Stage::preprocessed), within_functions_(within_functions(tokens_)) {
    std::map<std::size_t, Piece> bodies;
    for (const Declaration& declaration : outline(tokens_)) {
      if (!declaration.is_for_device || !declaration.body) continue;
      bodies[declaration.body->first] = {*declaration.body, true, declaration.is_for_host};
    }
    for (std::size_t at = 0; at < tokens_.size(); at = pieces_.back().range.last) {
      if (bodies.contains(at)) {
        pieces_.push_back(bodies[at]);
        continue;
      }
      std::size_t end = at + 1;
      while (tokens_[end].line == tokens_[at].line && tokens_[end].file == tokens_[at].file &&
             tokens_[end].in_system_header == tokens_[at].in_system_header && !bodies.contains(end))
        ++end;
      pieces_.push_back({{at, end}});
    }
  }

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
  Tokens tokens_;
  std::vector<bool> within_functions_;
  std::vector<Piece> pieces_;
};

/// For what lies between two pieces that both sides have.
std::string choose(const Side& host, std::span<const Piece> hosts, const Side& device,
                   std::span<const Piece> devices) {
  if (devices.empty() || device.is_in_function(devices.front())) return host.text(hosts);
  return hosts.empty() || device.declares_device_code(devices) ? device.text(devices)
                                                               : host.text(hosts);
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
  const Side host(host_text);
  const Side device(device_text);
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

}  // namespace ferry::source
