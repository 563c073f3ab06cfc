#include "ops/convert/cpu.hpp"

#include <algorithm>
#include <array>

#include "core/streaming.hpp"
#include "core/thread_pool.hpp"
#include "ops/convert/cpu_casts.hpp"

namespace ferry::ops {
namespace {

/// A batch of this many values stays in L1 between one step and the next.
constexpr std::size_t batch = 1024;
/// If the axis's stride is less than this, the table repeats each scaling so that vectors can load
/// it.
constexpr std::size_t least_stretch = 32;

}  // namespace

template <class Real>
HostConverter::Table<Real>::Table(const std::vector<Scaling>& scalings, std::size_t repeats) {
  // A batch can start anywhere in the first round of the axis, and run on past its end.
  const std::size_t size = repeats == 0 ? scalings.size() : scalings.size() * repeats + batch;
  for (std::size_t i = 0; i < size; ++i) {
    const Scaling& scaling = scalings[i / std::max<std::size_t>(repeats, 1) % scalings.size()];
    scales.push_back(static_cast<Real>(scaling.scale));
    offsets.push_back(static_cast<Real>(scaling.offset));
  }
}

HostConverter::HostConverter(const Converter& converter, std::size_t stride)
    : conversion_(converter.conversion), stride_(conversion_.is_by_index() ? stride : SIZE_MAX) {
  if (conversion_.scalings == 0) return;
  const std::size_t repeats = stride_ < least_stretch ? stride_ : 0;
  if (conversion_.value == NumberType::float32) {
    table_.emplace<Table<float>>(converter.scalings, repeats);
  } else {
    table_.emplace<Table<double>>(converter.scalings, repeats);
  }
}

template <class Real>
void HostConverter::scale(const Table<Real>& table, Real* values, std::size_t count,
                          std::size_t first) const {
  if (stride_ < least_stretch) {
    const std::size_t start = first % (stride_ * conversion_.scalings);
    return scale_each(values, count, &table.scales[start], &table.offsets[start]);
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t index = (first + done) / stride_ % conversion_.scalings;
    const std::size_t stretch = std::min(count - done, stride_ - (first + done) % stride_);
    scale_all(values + done, stretch, table.scales[index], table.offsets[index]);
    done += stretch;
  }
}

void HostConverter::operator()(std::byte* to, const std::byte* from, std::size_t count,
                               std::size_t first) const {
  const std::size_t in_bytes = format_of(conversion_.from).bytes;
  const std::size_t out_bytes = format_of(conversion_.to).bytes;
  const NumberType through = host_value_type(conversion_.value);
  alignas(cache_line) std::array<std::byte, batch * sizeof(double)> room;  // NOLINT(*-member-init)
  for (std::size_t done = 0; done < count; done += batch) {
    const std::size_t size = std::min(batch, count - done);
    widen(room.data(), through, from + done * in_bytes, conversion_.from, size);
    if (const auto* const floats = std::get_if<Table<float>>(&table_))
      scale(*floats, reinterpret_cast<float*>(room.data()), size, first + done);
    if (const auto* const doubles = std::get_if<Table<double>>(&table_))
      scale(*doubles, reinterpret_cast<double*>(room.data()), size, first + done);
    narrow(to + done * out_bytes, conversion_.to, room.data(), through, size);
  }
}

void convert_on_cpu(std::byte* to, const std::byte* from, std::size_t count,
                    const HostConverter& converter) {
  const std::size_t in_bytes = format_of(converter.conversion().from).bytes;
  const std::size_t out_bytes = format_of(converter.conversion().to).bytes;
  // In place, the lines are in the cache already and streaming would only evict them.
  const bool streams = worth_streaming(count * out_bytes) && to != from;
  parallel_pieces(count, 128 * kib, [&](std::size_t begin, std::size_t end) {
    if (!streams)
      return converter(to + begin * out_bytes, from + begin * in_bytes, end - begin, begin);
    alignas(cache_line) std::array<std::byte, batch * sizeof(double)>
        room;  // NOLINT(*-member-init)
    for (std::size_t at = begin; at < end; at += batch) {
      const std::size_t size = std::min(batch, end - at);
      converter(room.data(), from + at * in_bytes, size, at);
      stream_copy(to + at * out_bytes, room.data(), size * out_bytes);
    }
    finish_streaming();
  });
}

}  // namespace ferry::ops
