// LANES elements of the type IN, which a thread loads in one access. casts.hpp gives the defines.
//
// Narrow elements stay together in words of 32 bits until they are used. A compiler would take a
// struct of bytes apart at once, and so wait for each load before it starts the next.
#if LANES_PER_WORD > 1
#define WORD ferry_u32
#define LANE_OF(pack, i) \
  ((IN)((pack).word[(i) / LANES_PER_WORD] >> (i) % LANES_PER_WORD * (32 / LANES_PER_WORD)))
#else
#define WORD IN
#define LANE_OF(pack, i) ((pack).word[i])
#endif

typedef struct __attribute__((aligned(LANES * sizeof(IN)))) {
  WORD word[LANES / LANES_PER_WORD];
} Pack;
