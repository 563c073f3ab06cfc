// Part of <ferry/kernel.h>.
//
//   total = ferry_block_sum(value, room)
//
// Every thread of a block calls it, and each gets the sum of their values. `room` is a shared array
// with an element for each thread, which is free again on return. The block may have any shape. The
// sum is pairwise, in an order that is the same on every device.
#ifdef FERRY_OVERLOAD

// NOLINTBEGIN(bugprone-macro-parentheses): this is a type.
#define FERRY_BLOCK_SUM(type)                                                               \
  FERRY_OVERLOAD type ferry_block_sum(type ferry_value, FERRY_IN_SHARED type* ferry_room) { \
    const ferry_u32 ferry_row =                                                             \
        ferry_thread_index(2) * ferry_block_size(1) + ferry_thread_index(1);                \
    const ferry_u32 ferry_own = ferry_row * ferry_block_size(0) + ferry_thread_index(0);    \
    ferry_room[ferry_own] = ferry_value;                                                    \
    ferry_barrier();                                                                        \
    ferry_u32 ferry_left = ferry_block_size(0) * ferry_block_size(1) * ferry_block_size(2); \
    while (ferry_left > 1) {                                                                \
      const ferry_u32 ferry_kept = (ferry_left + 1) / 2;                                    \
      if (ferry_own + ferry_kept < ferry_left)                                              \
        ferry_room[ferry_own] += ferry_room[ferry_own + ferry_kept];                        \
      ferry_left = ferry_kept;                                                              \
      ferry_barrier();                                                                      \
    }                                                                                       \
    const type ferry_total = ferry_room[0];                                                 \
    ferry_barrier();                                                                        \
    return ferry_total;                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_BLOCK_SUM(ferry_i32)
FERRY_BLOCK_SUM(ferry_u32)
FERRY_BLOCK_SUM(ferry_i64)
FERRY_BLOCK_SUM(ferry_u64)
FERRY_BLOCK_SUM(float)
#ifdef FERRY_HAS_DOUBLE
FERRY_BLOCK_SUM(double)
#endif

#endif
